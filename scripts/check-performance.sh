#!/usr/bin/env bash
# check-performance.sh BASE_REF [--build COMMAND] [--bench COMMAND] [OPTION OF pooltune compare...]
# Builds BASE_REF and the working tree of the current git repository, and compares them in paired runs.
# Both commands run in the root directory of each tree. Without them, it benchmarks pooltune's own pool.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

exit_with_error() { log_message "check-performance.sh: $*"; exit 2; }
[[ ${1:--} != -* ]] || exit_with_error "BASE_REF is required, for example: check-performance.sh main"
working_tree=$(git rev-parse --show-toplevel) || exit 2
base_commit=$(git rev-parse --verify --quiet "$1^{commit}") || exit_with_error "$1 is not a revision of $working_tree"
shift

build_command='' bench_command='' options=()
while (($#)); do
  case $1 in
    --build | --bench) (($# > 1)) || exit_with_error "$1 requires a command" ;;&
    --build) build_command=$2; shift ;;
    --bench) bench_command=$2; shift ;;
    *) options+=("$1") ;;
  esac
  shift
done
if [[ -z $bench_command ]]; then
  [[ -z $build_command ]] || exit_with_error "--build requires --bench"
  install_packages "${build_packages[@]}" libbenchmark-dev
  build_command="cmake -S . -B build-performance -G Ninja -DBUILD_TESTING=OFF -DPOOLTUNE_TUNER=OFF --log-level=WARNING &&
    cmake --build build-performance --target pool_bench"
  bench_command="build-performance/bin/pool_bench '--benchmark_filter=(empty_1x2|empty_4x2|spawned|microsecond)/pooltune/'"
fi

pooltune=${POOLTUNE:-$(command -v pooltune || true)}
if [[ -z $pooltune ]]; then
  "$root/scripts/run.sh" --version >&2
  pooltune=$root/build/bin/pooltune
fi

base_tree=$(mktemp -d)
trap 'rm -rf "$base_tree"' EXIT
git -C "$working_tree" archive "$base_commit" | tar -x -C "$base_tree"
for directory in "$base_tree" "$working_tree"; do
  log_message "Building in $directory"
  (cd "$directory" && bash -c "$build_command") >&2 || exit_with_error "the build failed in $directory"
done

OLD_TREE=$base_tree NEW_TREE=$working_tree "$pooltune" compare --run \
  "env -C \"\$OLD_TREE\" $bench_command" "env -C \"\$NEW_TREE\" $bench_command" "${options[@]}"
