#pragma once

#include "core/kernels/lanes.h"

// Microbenchmarks of the processor's peak throughput, the baseline for kernel efficiency.
namespace tarn::kernels {

/// Runs equal numbers of independent adds and multiplies, all in registers. Returns the scalar operation
/// count.
template <class V>
double runPeakArithmetic(int iterationCount, LaneScalar<V>* sink) {
  constexpr int kChainCount = 6;  // Enough to hide the latency of each kind.
  const V nearOne = loadLanes<V>(sink);
  FixedArray<V, kChainCount> sums;
  FixedArray<V, kChainCount> products;
  unrollLoop<kChainCount>([&](int n) { sums[n] = products[n] = nearOne + V(static_cast<LaneScalar<V>>(n)); });
  for (int iteration = 0; iteration < iterationCount; ++iteration) {
    unrollLoop<kChainCount>([&](int n) {
      sums[n] = sums[n] + nearOne;
      products[n] = products[n] * nearOne;
    });
  }
  V total(0.0F);
  unrollLoop<kChainCount>([&](int n) { total = total + sums[n] + products[n]; });
  storeLanes(sink + kMaxLanes, total);
  return 2.0 * kChainCount * kLaneCount<V> * iterationCount;
}

}  // namespace tarn::kernels
