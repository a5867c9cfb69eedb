# Written by `hookgate ci init review`.
name: hookgate review

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions: {}

concurrency:
  group: hookgate-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    name: review
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: read # findings already posted
    outputs:
      run: ${{ steps.prepare.outputs.run }}
    steps:
      - uses: @CHECKOUT@
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      - id: prepare
        name: Prepare
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: hookgate ci prepare review
      @INSTALL_CLIENT@
      - name: Run Claude
        if: steps.prepare.outputs.run == 'true'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          HOOKGATE_PROFILE: review
        run: |
          @CLAUDE@
            --allowedTools "Read,Grep,Glob,Bash(git diff *),Bash(git log *)" \
            --json-schema "$(cat "$RUNNER_TEMP/hookgate/schema.json")" --max-turns 12 --max-budget-usd 2 || true
      - id: gate
        name: Gate
        if: steps.prepare.outputs.run == 'true'
        env:
          BASE: ${{ steps.prepare.outputs.base }}
          TRUSTED: ${{ steps.prepare.outputs.trusted }}
        run: |
          hookgate ci gate "$RUNNER_TEMP/hookgate/result.jsonl" --base "$BASE" --policy-from "$TRUSTED" \
            --profile review --schema "$RUNNER_TEMP/hookgate/schema.json"
      - uses: @UPLOAD@
        if: steps.prepare.outputs.run == 'true'
        with:
          name: result
          retention-days: 7
          path: |
            ${{ runner.temp }}/hookgate/result.jsonl

  publish:
    name: publish
    needs: review
    if: needs.review.outputs.run == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      pull-requests: write # the review and its summary
    steps:
      - uses: @CHECKOUT@
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      - uses: @DOWNLOAD@
        with:
          name: result
          path: ${{ runner.temp }}/hookgate
      - name: Publish
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: hookgate ci publish "$RUNNER_TEMP/hookgate/result.jsonl" --fail-on high
