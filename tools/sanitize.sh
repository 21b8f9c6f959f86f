#!/usr/bin/env bash
# Builds under a sanitizer, in build/KIND, and runs what suits it. Assertions are on.
#   address [CASES]   AddressSanitizer and UBSan: the tests, the goldens, and this many fuzz cases of each kind
#   thread            ThreadSanitizer: the goldens, and a batch of every example scene
set -euo pipefail
cd "$(dirname "$0")/.."
kind=${1:-address}
build=$PWD/build/$kind

compile() {
  cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_FLAGS="-O1 -g1 $1"
  ninja -C "$build" -j "${JOBS:-$(nproc)}" "${@:2}"
}

case $kind in
  address)
    # The checks that are left out make Eigen's temporaries several times as slow to compile.
    flags=("-fsanitize=address,undefined" -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
      "-fno-sanitize=null,alignment,vptr,pointer-overflow,object-size" -fno-sanitize-address-use-after-scope)
    compile "${flags[*]}" {core,render,cli,check,port}_tests tarn_fuzz
    # The GL driver leaks, and some tests cap or measure memory, of which the sanitizer takes much.
    export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
    export GTEST_FILTER='-*Memory*:Limits.*'
    ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --timeout 3600 -E 'kernel_symbols|slurm|fuzz|installed'
    "$build/tarn_fuzz" "${2:-200}"
    ;;
  thread)
    mkdir -p "$build/include/tbb"
    grep -rhoP '(?<=#include <)tbb/.*(?=>)' core | while read -r header; do
      ln -sf "$PWD/tests/support/plain_tbb.h" "$build/include/$header"
    done
    compile "-fsanitize=thread -I$build/include" tarn
    # Embree and OpenImageIO have threads of their own, which it cannot follow either. Embree's call runBoundsCallback.
    echo race:runBoundsCallback >"$build/suppressions"
    export TSAN_OPTIONS="halt_on_error=1:ignore_noninstrumented_modules=1:suppressions='$build/suppressions'"
    "$build/tarn" golden verify --threads 3
    "$build/tarn" render scenes/*.toml -o "$build/out" --overwrite --threads 3 --frames 1,2 --format exr,png \
      --passes beauty,game,ripple_height --set 'render.size=[48,27]' --set render.samples=4
    ;;
  *)
    echo "usage: ./run sanitize [address [CASES] | thread]" >&2
    exit 2
    ;;
esac
echo "$kind: ok"
