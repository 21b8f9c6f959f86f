#pragma once

#include "core/kernels/lanes.h"

namespace tarn::kernels {

/// result[i] = Σ weights[k] · taps[k][i], in that order. Taps need not be aligned.
template <class V>
void sumWeightedTaps(const float* const* taps, const float* weights, int count, float* result, int width) {
  int i = 0;
  const auto processBlocks = [&]<int kBlockSize>() {
    for (; i + (kBlockSize - 1) * kLaneCount<V> < width; i += kBlockSize * kLaneCount<V>) {
      FixedArray<V, kBlockSize> sums;
      unrollLoop<kBlockSize>([&](int n) { sums[n] = V(0.0F); });
      for (int k = 0; k < count; ++k) {
        unrollLoop<kBlockSize>(
            [&](int n) { sums[n] += V(weights[k]) * loadLanes<V>(taps[k] + i + n * kLaneCount<V>); });
      }
      unrollLoop<kBlockSize>([&](int n) { storeLanes(result + i + n * kLaneCount<V>, sums[n]); });
    }
  };
  processBlocks.template operator()<4>();  // Four sums hide each other's latency.
  processBlocks.template operator()<1>();
}

}  // namespace tarn::kernels
