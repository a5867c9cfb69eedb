# Written by `hookgate ci init fix`.
name: hookgate fix

on:
  # Only this trigger sees a failed run's logs. Forks are excluded, and the job that runs the pull request's code
  # holds no write token.
  workflow_run: # zizmor: ignore[dangerous-triggers]
    workflows: @WATCHED@
    types: [completed]

permissions: {}

concurrency:
  group: hookgate-fix-${{ github.event.workflow_run.head_branch }}
  cancel-in-progress: false

env:
  TEST_COMMAND: @TEST@

jobs:
  fix:
    name: fix
    if: >-
      github.event.workflow_run.conclusion == 'failure' && github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      actions: read # the failed jobs' logs
      pull-requests: read # whether the head has moved
    outputs:
      run: ${{ steps.prepare.outputs.run }}
    steps:
      - uses: @CHECKOUT@
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      - id: prepare
        name: Prepare
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: hookgate ci prepare fix
      @INSTALL_CLIENT@
      - name: Install the project's dependencies
        if: steps.prepare.outputs.run == 'true'
        run: @SETUP@
      - name: Run Claude
        if: steps.prepare.outputs.run == 'true'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          HOOKGATE_PROFILE: fix
        run: |
          @CLAUDE@
            --allowedTools "Read,Grep,Glob,Edit,@FIXERS@" \
            --max-turns 20 --max-budget-usd 2 || true
      - name: Update snapshots, unless there is a fix
        if: steps.prepare.outputs.run == 'true' && vars.HOOKGATE_UPDATE_SNAPSHOTS == 'true'
        run: |
          if [ -z "$(git status --porcelain)" ]; then
            npm run build --if-present
            npx playwright install --with-deps
            npx playwright test --update-snapshots
          fi
      - id: gate
        name: Gate
        if: steps.prepare.outputs.run == 'true'
        env:
          BASE: ${{ steps.prepare.outputs.base }}
          TRUSTED: ${{ steps.prepare.outputs.trusted }}
        run: |
          hookgate ci gate "$RUNNER_TEMP/hookgate/result.jsonl" --base "$BASE" --policy-from "$TRUSTED" \
            --profile fix --run "git diff --quiet $BASE || { $TEST_COMMAND; }" \
            --patch-out "$RUNNER_TEMP/hookgate/changes.patch"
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
    needs: fix
    if: needs.fix.outputs.run == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: @CHECKOUT@
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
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
        run: hookgate ci publish --patch "$RUNNER_TEMP/hookgate/changes.patch" --profile fix "$RUNNER_TEMP/hookgate/result.jsonl"
