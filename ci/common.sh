# shellcheck shell=bash
# What the scripts in this folder share. Each starts with a comment that serves as its --help.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${POOLPROOF_BUILD:-$root/build}
cores=$(nproc)

# These are defaults: a build folder that exists keeps its generator.
export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$cores}
export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$cores}

if [[ ${1-} == -h || ${1-} == --help ]]; then
  awk 'NR > 1 && (!/^#/ || /shellcheck source/) { exit } NR > 1 { print substr($0, 3) }' "$0"
  exit 0
fi

give_up() {
  echo "$0: $1" >&2
  exit 2
}

heading() {
  printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  cmake -S "$root" -B "$@" --log-level=WARNING >/dev/null || give_up "CMake could not set up $1"
}

configure_everything() {
  configure "$build" -DPOOLPROOF_TOOLS=ON -DPOOLPROOF_ALL_TOOLS=ON -DPOOLPROOF_TESTS=ON
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  local launcher=()
  # ThreadSanitizer cannot start under the widest address randomisation of recent kernels.
  if setarch -R true 2>/dev/null; then launcher=(setarch -R); fi
  "${launcher[@]}" ctest --test-dir "$@" --output-on-failure --no-tests=error
}
