#!/usr/bin/env bash
# fuzz.sh [SECONDS]: runs libFuzzer on each group of parsers for SECONDS (default 60). It stops at the first failure and
# leaves the failing input in build/fuzz. Add that input to the group's directory in tuner/tests/fixtures/parsers.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

install_packages "${test_packages[@]}" clang libclang-rt-dev
cmake -S "$root" --preset fuzz --log-level=WARNING >/dev/null
cmake --build "$root/build/fuzz" --target fuzz --parallel "$(get_job_count)"

cd "$root/build/fuzz"
for seed_corpus in "$root"/tuner/tests/fixtures/parsers/*; do
  parser_group=$(basename "$seed_corpus")
  mkdir -p "corpus/$parser_group"
  # Some groups write their input to files, which is much faster on tmpfs.
  TMPDIR=/dev/shm POOLTUNE_PARSER=$parser_group bin/fuzz -max_total_time="${1:-60}" -timeout=10 -print_funcs=0 \
    "corpus/$parser_group" "$seed_corpus" 2>"$parser_group.log" ||
    { tail -n 60 "$parser_group.log"; exit 1; }
  log_message "$parser_group: $(tail -n 1 "$parser_group.log")"
done
