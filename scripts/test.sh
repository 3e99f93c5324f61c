#!/usr/bin/env bash
# Installs missing packages, builds, and runs the tests. Arguments are CMake options, such as -DPOOLTUNE_TEST_DATA=DIR.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

install_packages "${test_packages[@]}"
build_target "$root/build" all -DBUILD_TESTING=ON "$@"
ctest --test-dir "$root/build" --output-on-failure --no-tests=error --parallel "$(nproc)" --timeout 600
