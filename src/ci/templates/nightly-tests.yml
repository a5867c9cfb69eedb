# Written by `hookgate ci init nightly-tests`.
name: hookgate nightly-tests

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: hookgate-nightly-tests
  cancel-in-progress: false

env:
  TEST_COMMAND: @TEST@

jobs:
  tests:
    name: tests
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      run: ${{ steps.prepare.outputs.run }}
    steps:
      - uses: @CHECKOUT@
        with:
          ref: @BRANCH@
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      @INSTALL_CLIENT@
      - name: Install the project's dependencies
        run: @SETUP@
      - name: Measure coverage
        run: @COVERAGE@
      - id: prepare
        name: Prepare
        run: hookgate ci prepare nightly-tests --coverage "$RUNNER_TEMP/coverage"
      - name: Run Claude
        if: steps.prepare.outputs.run == 'true'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          HOOKGATE_PROFILE: tests
        run: |
          @CLAUDE@
            --allowedTools "Read,Grep,Glob,Edit,Write,Bash($TEST_COMMAND *)" \
            --max-turns 60 --max-budget-usd 10 || true
      - id: gate
        name: Gate
        if: steps.prepare.outputs.run == 'true'
        env:
          BASE: ${{ steps.prepare.outputs.base }}
          TRUSTED: ${{ steps.prepare.outputs.trusted }}
        run: |
          hookgate ci gate "$RUNNER_TEMP/hookgate/result.jsonl" --base "$BASE" --policy-from "$TRUSTED" \
            --profile tests --expect '*' --run "$TEST_COMMAND" --patch-out "$RUNNER_TEMP/hookgate/changes.patch"
      - uses: @UPLOAD@
        if: steps.prepare.outputs.run == 'true'
        with:
          name: result
          retention-days: 7
          path: |
            ${{ runner.temp }}/hookgate/result.jsonl
            ${{ runner.temp }}/hookgate/changes.patch

  publish:
    name: publish
    needs: tests
    if: needs.tests.outputs.run == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: @CHECKOUT@
        with:
          ref: ${{ github.sha }}
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      - uses: @DOWNLOAD@
        with:
          name: result
          path: ${{ runner.temp }}/hookgate
      @PUBLISH_TOKEN@
      - name: Publish
        env:
          GITHUB_TOKEN: ${{ steps.app.outputs.token }}
        run: hookgate ci publish --patch "$RUNNER_TEMP/hookgate/changes.patch" --profile tests "$RUNNER_TEMP/hookgate/result.jsonl"
