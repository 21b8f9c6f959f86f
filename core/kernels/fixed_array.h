#pragma once

#include <utility>

// Short arrays that stay in registers.
namespace tarn::kernels {

/// Replaces std::array, whose functions the linker could share between the builds for different instruction
/// sets.
template <class T, int kCount>
struct FixedArray {
  T items[kCount];  // NOLINT(modernize-avoid-c-arrays)

  [[gnu::always_inline]] T& operator[](int n) { return items[n]; }
  [[gnu::always_inline]] const T& operator[](int n) const { return items[n]; }
};

/// Calls `body` with 0 to `kCount - 1`, fully unrolled regardless of the compiler's heuristics.
template <int kCount, class Body>
[[gnu::always_inline]] inline void unrollLoop(Body body) {
  [&]<int... kIndices>(std::integer_sequence<int, kIndices...>) {
    (body(kIndices), ...);
  }(std::make_integer_sequence<int, kCount>());
}

}  // namespace tarn::kernels
