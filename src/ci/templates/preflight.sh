#!/bin/sh
# Its exit code decides whether a deployment may go on. Add your own checks.
set -eu

git merge-base --is-ancestor "refs/tags/${TAG:?}" "refs/remotes/origin/${BRANCH:?}"
echo "$TAG is on $BRANCH. Deploying ${SERVICE:?} to ${ENVIRONMENT:?} with:"
git log --max-count=20 --format='%h %s' "refs/tags/$TAG"
