#!/usr/bin/env bash
# Verifies protocol.pml exhaustively, and checks that verification fails when any one NO_ macro removes a protocol step.
set -euo pipefail
command -v spin >/dev/null || { echo "spin is not installed"; exit 77; }
model_path=$(dirname "$(readlink -f "$0")")/protocol.pml
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
cd "$temporary_directory"

# expect_error_count ERROR_COUNT DEFINITION...
expect_error_count() {
  spin "${@:2}" -a "$model_path" >/dev/null
  cc -O1 -w -DSAFETY -DCOLLAPSE -o pan pan.c
  ./pan -n -m100000 -w24 >report || true
  echo "${*:2}: $(grep -o 'errors: [0-9]*' report), $(grep -o '[0-9e+.]* states, stored' report)"
  if ! grep -q "errors: $1\$" report || grep -qE 'too small|out of memory' report; then
    cat report
    exit 1
  fi
}

expect_error_count 0 -DCORE=2 -DBARRIER
expect_error_count 0 -DCORE=2 -DSHUTDOWN
expect_error_count 0 -DCORE=0 -DSHUTDOWN
expect_error_count 0 -DCORE=0
expect_error_count 1 -DCORE=2 -DBARRIER -DNO_RECHECK
expect_error_count 1 -DCORE=2 -DBARRIER -DNO_WAKE_PROPAGATION
expect_error_count 1 -DCORE=0 -DNO_CLOSE
