#!/usr/bin/env bash
# Checks every source file and script. Takes the configured build directory.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1

list_files() { git ls-files -z --cached --others --exclude-standard "$@"; }

list_files '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
list_files '*.sh' run .ci/run | xargs -0 shellcheck
list_files '*.py' | xargs -0 /usr/bin/flake8 --max-line-length 120

# The flags are GCC's, and Google Benchmark's macros use __COUNTER__.
# Clang would take the C++ library of the distribution's GCC, and not of the build's.
compiler=$(sed -n 's/^CMAKE_CXX_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
flags=(--extra-arg=-Wno-{unknown-warning-option,unused-command-line-argument,c2y-extensions} --extra-arg=-nostdinc++)
while read -r directory; do
  flags+=("--extra-arg=-isystem$directory")
done < <("$compiler" -xc++ -E -v /dev/null 2>&1 | grep -E '^ /\S*/c\+\+(/\S*)?$')

sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy-22 -p "$build" --quiet --config-file=.clang-tidy "${flags[@]}" 2>&1 |
  sed -u '/^[0-9]* warnings\? generated\.$/d'
echo "style: ok"
