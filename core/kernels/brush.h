#pragma once

#include "core/kernels/lanes.h"
#include "core/kernels/state_jobs.h"

namespace tarn::kernels {

/// Returns the strength in [0, 1], for any `shape` except `Image`. `distanceSquared` is measured from the
/// centre, in radii.
template <class V>
V evaluateRoundBrush(BrushShape shape, V distanceSquared) {
  if (shape == BrushShape::Sphere) return sqrtExact(maxExact(V(0.0), V(1.0) - distanceSquared));
  if (shape == BrushShape::Cone) return maxExact(V(0.0), V(1.0) - sqrtExact(distanceSquared));
  return selectLanes(distanceSquared < V(1.0), V(1.0), V(0.0));
}

template <class V>
void storeMaxStrength(V strength, V stampIndex, double* strengths, double* stampIndices) {
  const auto isStronger = strength > loadLanes<V>(strengths);
  storeLanes(stampIndices, selectLanes(isStronger, stampIndex, loadLanes<V>(stampIndices)));
  storeLanes(strengths, selectLanes(isStronger, strength, loadLanes<V>(strengths)));
}

template <class V>
void drawRoundStamp(const RoundStamp& stamp) {
  const RoundStamp job = stamp;  // The stores cannot alias a copy, so it stays in registers.
  for (int j = job.rows.begin; j < job.rows.end; ++j) {
    for (int i = job.columns.begin / kLaneCount<V> * kLaneCount<V>; i < job.columns.end; i += kLaneCount<V>) {
      const V x = loadLanes<V>(job.xs + i);
      const V strength = evaluateRoundBrush(job.shape, x * x + V(job.ys[j] * job.ys[j]));
      storeMaxStrength(strength, V(job.index), job.strengths + j * kTileSide + i,
                       job.stampIndices + j * kTileSide + i);
    }
  }
}

}  // namespace tarn::kernels
