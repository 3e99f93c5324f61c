#!/usr/bin/env bash
# Installs missing packages, builds, and runs pooltune with these arguments. With none, it runs `recommend`.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

install_packages "${build_packages[@]}"
cmake_options=()
[[ -f $root/build/CMakeCache.txt ]] || cmake_options=(-DBUILD_TESTING=OFF)
build_target "$root/build" pooltune "${cmake_options[@]}"

case ${1:-} in
  -h | --help | --version | [!-]*) ;;
  *) set -- recommend "$@" ;;
esac
exec "$root/build/bin/pooltune" "$@"
