#!/usr/bin/env bash
# The linker keeps one copy of each inline function. If an AVX build defines one that does not name its
# instruction set, a processor without AVX may be handed that copy. Nor may anything there run at start-up.
set -euo pipefail

for object in "$@"; do
  [[ $object =~ for_(avx[0-9]+) ]] || continue
  symbols=$(nm --demangle --defined-only "$object")
  grep -q 'Kernels$' <<<"$symbols"
  if grep -E ' [TW] |_GLOBAL__sub_I' <<<"$symbols" | grep -v "xsimd::${BASH_REMATCH[1]}"; then
    echo "$object: the functions above are not specific to its instruction set" >&2
    exit 1
  fi
done
