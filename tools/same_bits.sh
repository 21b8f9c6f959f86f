#!/usr/bin/env bash
# Checks that Tarn gives the same bits elsewhere. Run `./run test` first: its build is the one compared with.
#   clang    built by clang++-22
#   no-avx   on a processor of 2008 (qemu-user)
#   arm      the simulation and its kernels on 64-bit Arm (qemu-user, and a GCC 16 cross-compiler in ARM_CXX)
#   conda    built with environment.yml's compiler and libraries, and tested there (micromamba)
set -euo pipefail
cd "$(dirname "$0")/.."
build=$PWD/build/${1:-}
jobs=${JOBS:-$(nproc)}

# Takes the command that runs the other tarn.
same_goldens_and_fish() {
  local fish=(fish scenes/school.toml --frames 72)
  "$@" golden verify golden --quiet
  "$@" "${fish[@]}" | cmp - <(build/tarn "${fish[@]}")
}

# Only headers are needed of the libraries. Those that read files or cast rays stay unlinked, and are never called.
compile_for_arm() {
  mkdir -p "$build/include/tbb"
  grep -rhoP '(?<=#include <)tbb/.*(?=>)' core | while read -r header; do
    ln -sf "$PWD/tests/support/plain_tbb.h" "$build/include/$header"
  done
  printf '#include "%s"\n' core/{base,geometry}/*.cpp core/io/input_file.cpp core/kernels/isa.cpp >"$build/base.cpp"
  find core/scene -name '*.cpp' -printf '#include "%p"\n' | sort >"$build/scene.cpp"
  find core/sim core/compare/flip.cpp render/realtime/{bloom,shading}.cpp tests/pass_hashes.cpp \
    -name '*.cpp' -printf '#include "%p"\n' | sort >"$build/sim.cpp"
  printf '#include "%s"\n' tests/support/idle_embree.h >"$build/embree.cpp"
  local flags=(-std=c++23 -ffp-contract=off -fno-math-errno -ffunction-sections -w -I. -I"$build/include"
    -isystem /usr/include/eigen3 -idirafter /usr/include -DNDEBUG -DEIGEN_DONT_VECTORIZE
    -DTARN_EMBREE_MAJOR=3 '-DTARN_VERSION=""')
  local source compiler=${ARM_CXX:-aarch64-linux-gnu-g++}
  for source in core/kernels/for_{scalar,neon}.cpp; do
    "$compiler" "${flags[@]}" -O3 -c "$source" -o "$build/$(basename "$source").o"
  done
  for source in "$build"/*.cpp; do "$compiler" "${flags[@]}" -O1 -c "$source" -o "$source.o"; done
  "$compiler" "$build"/*.o -static -pthread -Wl,--gc-sections,--unresolved-symbols=ignore-all -o "$build/pass_hashes"
}

case ${1:-} in
  clang)
    cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 -DTARN_TESTS=OFF \
      -DCMAKE_CXX_FLAGS="--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"
    ninja -C "$build" -j "$jobs" tarn
    same_goldens_and_fish "$build/tarn"
    ;;
  no-avx)
    same_goldens_and_fish qemu-x86_64 -cpu Nehalem build/tarn
    ;;
  arm)
    ninja -C build pass_hashes
    compile_for_arm
    build/tests/pass_hashes golden/*.toml scenes/school.toml | sort -u >"$build/expected.txt"
    mapfile -t scenes < <(cut -d ' ' -f 1 "$build/expected.txt" | grep toml | uniq)
    qemu-aarch64 "$build/pass_hashes" "${scenes[@]}" | sort -u | diff "$build/expected.txt" -
    echo "$(wc -l <"$build/expected.txt") hashes from ${#scenes[@]} scenes"
    ;;
  conda)
    prefix=${TARN_CONDA_PREFIX:-$build/env}
    [[ -d $prefix ]] || micromamba create --yes --quiet --prefix "$prefix" --file environment.yml
    inside=(micromamba run --prefix "$prefix")
    # Nothing of the system's may stand in for what the environment lacks.
    "${inside[@]}" cmake -S . -B "$build" -G Ninja --log-level=WARNING -DTARN_HLSL=OFF -DTARN_TESTS=ON \
      -DCMAKE_IGNORE_PREFIX_PATH='/usr;/'
    "${inside[@]}" ninja -C "$build" -j "$jobs" tarn {core,render,cli,check}_tests
    same_goldens_and_fish "${inside[@]}" "$build/tarn"
    "${inside[@]}" ctest --test-dir "$build" --output-on-failure -R '^(core|render|cli|check|kernel_symbols)$'
    ;;
  *)
    echo "usage: tools/same_bits.sh clang|no-avx|arm|conda" >&2
    exit 2
    ;;
esac
echo "$1: the same bits"
