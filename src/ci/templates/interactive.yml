# Written by `hookgate ci init interactive`.
name: hookgate interactive

on:
  # Only this trigger sees a comment. The job runs for people with write access alone, and checks out the default branch.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
  pull_request_review_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  issues:
    types: [opened]

permissions: {}

concurrency:
  group: hookgate-interactive-${{ github.event.issue.number || github.event.pull_request.number }}-${{ github.actor }}
  cancel-in-progress: false

jobs:
  interactive:
    name: interactive
    # The action itself then requires write access.
    if: >-
      contains(github.event.comment.body || github.event.review.body || github.event.issue.body, '@claude') &&
      contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'),
      github.event.comment.author_association || github.event.review.author_association ||
      github.event.issue.author_association)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # commits that were asked for
      pull-requests: write # replies
      issues: write # replies
      actions: read # CI results
    steps:
      - uses: @CHECKOUT@
        with:
          ref: @BRANCH@
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      @INSTALL_CLIENT@
      - id: prepare
        name: Prepare
        run: hookgate ci prepare interactive
      - id: claude
        uses: @ACTION@
        env:
          HOOKGATE_PROFILE: interactive
          HOOKGATE_POLICY: ${{ runner.temp }}/hookgate/policy.toml
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: ${{ github.token }}
          path_to_claude_code_executable: ${{ runner.temp }}/client/claude
          settings: ${{ runner.temp }}/hookgate/settings.json
          claude_args: >-
            --max-turns 30 --max-budget-usd 5
            --allowedTools "Read,Grep,Glob,Edit,Write,@FIXERS@"
      - name: Gate
        env:
          RESULT: ${{ steps.claude.outputs.execution_file }}
          TRUSTED: ${{ steps.prepare.outputs.trusted }}
        run: hookgate ci gate "${RESULT:-missing}" --policy-from "$TRUSTED"
