#pragma once

#include "core/kernels/kernels.h"
#include "core/kernels/lanes.h"

namespace tarn::kernels {

/// Replaces each texel under a patch by `combine(texel, the patch's value)`.
template <class V, class Combine>
void combinePatch(const PatchRows<LaneScalar<V>> patch, Combine combine) {
  for (int j = 0; j < patch.rowCount; ++j) {
    for (int i = 0; i < kTileSide; i += kLaneCount<V>) {
      LaneScalar<V>* texels = patch.texels + j * patch.stride + i;
      storeLanes(texels, combine(loadLanes<V>(texels), loadLanes<V>(patch.values + j * kTileSide + i)));
    }
  }
}

}  // namespace tarn::kernels
