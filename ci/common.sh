# shellcheck shell=bash
# What the scripts in this folder share. Each starts with a comment that serves as its --help.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${POOLPROOF_BUILD:-$root/build}
cores=$(nproc)

# The tests that .ci/run leaves to ci/deep, as patterns of their names.
slow_tests=(
  '^Cases\.'
  '^Rc11Programs\..*/[1-9]'
  '^Theorems/WithAFault\.'
  '^Jvm\.AgreesWithTheRealPools'
)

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

# start_aside NAME COMMAND...: runs it beside this script, which ends it if it ends first itself.
declare -A aside=()
start_aside() {
  mkdir -p "$build"
  set -m # For a process group, so that its children can be ended with it.
  "${@:2}" </dev/null >"$build/$1.log" 2>&1 &
  set +m
  aside[$1]=$!
  trap 'kill -- "${aside[@]/#/-}" 2>/dev/null || true' EXIT
}

# finish_aside NAME: waits for it, prints what it said, and returns its status.
finish_aside() {
  local status=0
  wait "${aside[$1]}" || status=$?
  unset "aside[$1]"
  cat "$build/$1.log"
  return "$status"
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
  cmake -S "$root" -B "$@" --log-level=WARNING >/dev/null || give_up "CMake could not set up $1"
}

configure_everything() {
  configure "$build" -DPOOLPROOF_TOOLS=ON -DPOOLPROOF_ALL_TOOLS=ON -DPOOLPROOF_TESTS=ON
}

slow_test_pattern() {
  local IFS='|'
  echo "${slow_tests[*]}"
}

# unrandomised COMMAND...
# ThreadSanitizer cannot start under the widest address randomisation of recent kernels.
unrandomised() {
  if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  unrandomised ctest --test-dir "$@" --output-on-failure --no-tests=error
}
