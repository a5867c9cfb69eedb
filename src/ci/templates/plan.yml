# Written by `hookgate ci init plan`.
name: hookgate plan

on:
  workflow_dispatch:
    inputs:
      task:
        description: What to plan
        required: true
      scope:
        description: One more path pattern that the plan may change

permissions: {}

concurrency:
  group: hookgate-plan-${{ github.run_id }}
  cancel-in-progress: false

env:
  TEST_COMMAND: @TEST@

jobs:
  plan:
    name: plan
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: @CHECKOUT@
        with:
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      @INSTALL_CLIENT@
      - name: Plan
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TASK: ${{ inputs.task }}
        run: hookgate plan new --file "$RUNNER_TEMP/hookgate/plan.json" --max-turns 30 --max-budget-usd 5 --timeout-minutes 25 -- "$TASK"
      - uses: @UPLOAD@
        with:
          name: plan
          retention-days: 7
          path: |
            ${{ runner.temp }}/hookgate/plan.json

  approve:
    name: approve
    needs: plan
    # A required reviewer reads the plan in this run's summary, then lets this job start.
    environment: plan-approval
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: @CHECKOUT@
        with:
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      - uses: @DOWNLOAD@
        with:
          name: plan
          path: ${{ runner.temp }}/hookgate
      - name: Record the approval
        env:
          SCOPE: ${{ inputs.scope }}
        run: hookgate plan approve --file "$RUNNER_TEMP/hookgate/plan.json" ${SCOPE:+"--also=$SCOPE"}
      - uses: @UPLOAD@
        with:
          name: approved
          retention-days: 7
          path: |
            ${{ runner.temp }}/hookgate/plan.json

  execute:
    name: execute
    needs: approve
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: @CHECKOUT@
        with:
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      @INSTALL_CLIENT@
      - name: Install the project's dependencies
        run: @SETUP@
      - uses: @DOWNLOAD@
        with:
          name: approved
          path: ${{ runner.temp }}/hookgate
      - name: Execute and gate
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          hookgate plan run --file "$RUNNER_TEMP/hookgate/plan.json" --max-turns 30 --max-budget-usd 5 --timeout-minutes 25 \
            --allowed-tools "Read,Grep,Glob,Edit,Write,Bash($TEST_COMMAND *)" \
            --run "$TEST_COMMAND" --patch-out "$RUNNER_TEMP/hookgate/changes.patch"
      - uses: @UPLOAD@
        with:
          name: result
          retention-days: 7
          path: |
            ${{ runner.temp }}/hookgate/changes.patch

  publish:
    name: publish
    needs: execute
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: @CHECKOUT@
        with:
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      - uses: @DOWNLOAD@
        with:
          name: result
          path: ${{ runner.temp }}/hookgate
      - uses: @DOWNLOAD@
        with:
          name: approved
          path: ${{ runner.temp }}/hookgate
      @PUBLISH_TOKEN@
      - name: Publish
        env:
          GITHUB_TOKEN: ${{ steps.app.outputs.token }}
        run: hookgate ci publish --patch "$RUNNER_TEMP/hookgate/changes.patch" --plan "$RUNNER_TEMP/hookgate/plan.json"
