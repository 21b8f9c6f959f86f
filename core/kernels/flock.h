#pragma once

#include "core/kernels/kernels.h"
#include "core/kernels/lanes.h"

// The three sums of flocking: Reynolds, "Flocks, herds, and schools", 1987. Each lane is one fish, and sums
// its neighbours in the given order. Fish beyond the perception radius add exactly zero, so results are
// bit-identical for any number of candidates.
namespace tarn::kernels {

template <class V>
void addScaled(Vector<V>& sum, const Vector<V>& term, V weight) {
  sum = {sum.x + term.x * weight, sum.y + term.y * weight, sum.z + term.z * weight};
}

template <class V>
[[gnu::flatten]] void sumNeighbours(const FlockGroup& job) {
  const V zero(0.0F);
  const V spacingSquared(job.spacing * job.spacing);
  const V softening(job.spacing * job.spacing / 16);  // Keeps separation finite at zero distance.
  const auto [xs, ys, zs] = job.positions;
  for (int lane = 0; lane < job.members.end - job.members.begin; lane += kLaneCount<V>) {
    const int first = job.members.begin + lane;
    const Vector<V> position{loadLanes<V>(xs + first), loadLanes<V>(ys + first), loadLanes<V>(zs + first)};
    V weightSum = zero;
    Vector<V> offsets{zero, zero, zero};
    Vector<V> directionSum = offsets;
    Vector<V> separation = offsets;
    const auto getOffsetTo = [&](int other) {
      return Vector<V>{V(job.positions.x[other]) - position.x, V(job.positions.y[other]) - position.y,
                       V(job.positions.z[other]) - position.z};
    };
    // Few neighbours are within `spacing`. They are appended to `pending` without a branch, and summed in
    // batches.
    constexpr int kMaxPending = 64;
    FixedArray<int, kMaxPending> pending;
    int pendingCount = 0;
    const auto accumulateSeparation = [&] {
      for (int n = 0; n < pendingCount; ++n) {
        const Vector<V> offset = getOffsetTo(pending[n]);
        const V distanceSquared = getSquaredLength(offset);
        addScaled(separation, offset,
                  divideExact(maxExact(zero, spacingSquared - distanceSquared), distanceSquared + softening));
      }
      pendingCount = 0;
    };
    for (int span = 0; span < job.spanCount; ++span) {
      for (int other = job.spans[span].begin; other < job.spans[span].end; ++other) {
        const Vector<V> offset = getOffsetTo(other);
        const V distanceSquared = getSquaredLength(offset);
        const V weight = maxExact(zero, V(1.0F) - distanceSquared);
        weightSum = weightSum + weight;
        addScaled(offsets, offset, weight);
        addScaled(directionSum,
                  {V(job.directions.x[other]), V(job.directions.y[other]), V(job.directions.z[other])},
                  weight);
        pending[pendingCount] = other;
        pendingCount += static_cast<int>(isAnyLaneSet(distanceSquared < spacingSquared));
        if (pendingCount == kMaxPending) accumulateSeparation();
      }
    }
    accumulateSeparation();
    storeLanes(job.weights + lane, weightSum);
    storeLanes(job.offsets, lane, 0, offsets);
    storeLanes(job.directionSums, lane, 0, directionSum);
    storeLanes(job.separation, lane, 0, separation);
  }
}

}  // namespace tarn::kernels
