# Written by `hookgate ci init deploy`.
name: hookgate deploy

on:
  workflow_dispatch:
    inputs:
      service:
        description: The service to deploy
        required: true
      environment:
        description: Where to deploy it
        required: true
      branch:
        description: The branch that holds the tag
        required: true
      tag:
        description: The tag to deploy
        required: true

permissions: {}

concurrency:
  group: hookgate-deploy-${{ inputs.environment }}
  cancel-in-progress: false

jobs:
  preflight:
    name: preflight
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: @CHECKOUT@
        with:
          ref: @BRANCH@
          fetch-depth: 0
          persist-credentials: false
      @INSTALL_HOOKGATE@
      - id: prepare
        name: Prepare
        run: hookgate ci prepare deploy
      @INSTALL_CLIENT@
      - name: Preflight
        env:
          SERVICE: ${{ inputs.service }}
          ENVIRONMENT: ${{ inputs.environment }}
          BRANCH: ${{ inputs.branch }}
          TAG: ${{ inputs.tag }}
        shell: bash
        run: sh .github/hookgate/preflight.sh 2>&1 | tee "$RUNNER_TEMP/hookgate/preflight.log"
      - name: Run Claude
        if: steps.prepare.outputs.run == 'true'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          HOOKGATE_PROFILE: review
        run: |
          @CLAUDE@
            --add-dir "$RUNNER_TEMP/hookgate" --allowedTools Read --max-turns 10 --max-budget-usd 1 || true
      - id: gate
        name: Gate
        if: steps.prepare.outputs.run == 'true'
        env:
          BASE: ${{ steps.prepare.outputs.base }}
          TRUSTED: ${{ steps.prepare.outputs.trusted }}
        run: |
          hookgate ci gate "$RUNNER_TEMP/hookgate/result.jsonl" --base "$BASE" --policy-from "$TRUSTED" \
            --profile review --show-answer

  deploy:
    name: deploy
    needs: preflight
    # The credentials live here, behind required reviewers, and no model runs in this job.
    environment: ${{ inputs.environment }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: @CHECKOUT@
        with:
          ref: @BRANCH@
          fetch-depth: 0
          persist-credentials: false
      - name: Deploy
        env:
          SERVICE: ${{ inputs.service }}
          ENVIRONMENT: ${{ inputs.environment }}
          BRANCH: ${{ inputs.branch }}
          TAG: ${{ inputs.tag }}
          DEPLOY_TOKEN: ${{ secrets.DEPLOY_TOKEN }}
        run: sh .github/hookgate/deploy.sh
