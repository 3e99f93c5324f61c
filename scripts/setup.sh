# shellcheck shell=bash
# The Debian package lists and the install and build functions. The other scripts and .ci/run source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build libhwloc-dev libcli11-dev nlohmann-json3-dev libfmt-dev libboost-dev
  libcurl4-openssl-dev libyaml-cpp-dev libeigen3-dev libpcre2-dev python3-matplotlib)
# shellcheck disable=SC2034  # used by the scripts that source this
test_packages=("${build_packages[@]}" libgtest-dev libgmock-dev libbenchmark-dev python3-pytest
  python3-jsonschema spin locales)

# Messages go to standard error, so that `run.sh ... --json` prints only the record.
log_message() { printf '%s\n' "$*" >&2; }

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    log_message "This is not Debian or Ubuntu. The build needs your system's equivalents of: $*"
    return
  fi
  local missing_packages=() package root_prefix=(env) package_statuses
  package_statuses=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ $'\n'$package_statuses$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing_packages+=("$package")
  done
  ((${#missing_packages[@]})) || return 0
  log_message "Installing with apt-get: ${missing_packages[*]}"
  ((EUID == 0)) || root_prefix=(sudo env)
  local apt=("${root_prefix[@]}" DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  # One unreachable source fails the update, although the packages may come from another source.
  "${apt[@]}" update >&2 || true
  if ! "${apt[@]}" install -y --no-install-recommends "${missing_packages[@]}" >&2; then
    log_message "Package installation failed. Ask an administrator to run: apt-get install ${missing_packages[*]}"
    exit 2
  fi
}

# Prints the number of parallel compile jobs: one per 1.5 GiB of available memory, between 1 and the CPU count.
get_job_count() {
  awk -v cpus="$(nproc)" '/^MemAvailable/ { n = int($2 / 1572864); print n < 1 ? 1 : n < cpus ? n : cpus }' /proc/meminfo
}

# build_target BUILD_DIRECTORY TARGET [CMAKE OPTION...]
build_target() {
  local build_directory=$1 target=$2
  shift 2
  [[ -f $build_directory/CMakeCache.txt ]] || log_message "Building in $build_directory. The first time takes a minute or two."
  # CMake reconfigures automatically when needed. A manually configured directory keeps its generator.
  if (($#)) || [[ ! -f $build_directory/cmake_install.cmake ]]; then
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build_directory" --log-level=WARNING -DCMAKE_UNITY_BUILD=ON "$@" >/dev/null
  fi
  cmake --build "$build_directory" --target "$target" --parallel "$(get_job_count)" >&2
}
