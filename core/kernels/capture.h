#pragma once

#include "core/kernels/kernels.h"
#include "core/kernels/quantize.h"
#include "core/kernels/solids.h"

// Orthographic depth and speed capture of moving shapes, one tile at a time.
namespace tarn::kernels {

template <class V>
Vector<V> computeRayOrigin(const CaptureShape& shape, V x, V y) {
  const auto computeComponent = [&](double Vector<double>::* axis) {
    return (V(shape.perX.*axis) * x + V(shape.perY.*axis) * y) + V(shape.origin.*axis);
  };
  return {computeComponent(&Vector<double>::x), computeComponent(&Vector<double>::y),
          computeComponent(&Vector<double>::z)};
}

/// Stores hits whose `depth` is at most the stored depth. At equal depth, the higher speed is kept.
template <class V>
void storeNearestHit(const CaptureShape& shape, const Vector<V>& origin, V depth, double* depths,
                     double* speeds) {
  const V oldDepth = loadLanes<V>(depths);
  const auto passesDepthTest = depth <= oldDepth && depth < V(__builtin_inf());
  if (!isAnyLaneSet(passesDepthTest)) return;
  V speed(shape.speed);
  if (shape.isRotating) {
    const Vector<V> hit{origin.x + depth * V(shape.direction.x), origin.y + depth * V(shape.direction.y),
                        origin.z + depth * V(shape.direction.z)};
    const auto getSquaredVelocity = [&](double Vector<double>::* axis) {
      const V velocity = (V(shape.axisVelocities.x.*axis) * hit.x + V(shape.axisVelocities.y.*axis) * hit.y) +
                         (V(shape.axisVelocities.z.*axis) * hit.z + V(shape.velocity.*axis));
      return velocity * velocity;
    };
    speed = sqrtExact((getSquaredVelocity(&Vector<double>::x) + getSquaredVelocity(&Vector<double>::y)) +
                      getSquaredVelocity(&Vector<double>::z));
  }
  const V oldSpeed = loadLanes<V>(speeds);
  storeLanes(speeds, selectLanes(passesDepthTest,
                                 selectLanes(depth < oldDepth, speed, maxExact(speed, oldSpeed)), oldSpeed));
  storeLanes(depths, selectLanes(passesDepthTest, depth, oldDepth));
}

template <class V>
[[gnu::flatten]] void captureSolid(const SolidCaptureJob& job) {
  const CaptureShape shape = *job.shape;
  for (int j = job.rows.begin; j < job.rows.end; ++j) {
    for (int i = job.columns.begin / kLaneCount<V> * kLaneCount<V>; i < job.columns.end; i += kLaneCount<V>) {
      const Vector<V> origin = computeRayOrigin(shape, loadLanes<V>(job.xs + i), V(job.ys[j]));
      const auto [enter, exit] = job.cone != nullptr ? clipToRoundCone(*job.cone, origin, shape.direction)
                                                     : clipToCuboid(job.halfSize, origin, shape.direction);
      const V depth =
          selectLanes(enter <= exit && exit >= V(0.0), maxExact(V(0.0), enter), V(__builtin_inf()));
      storeNearestHit(shape, origin, depth, job.depths + j * kTileSide + i, job.speeds + j * kTileSide + i);
    }
  }
}

template <class V>
V computeCaptureMask(V depth, V range) {
  return maxExact(V(0.0F), V(1.0F) - divideExact(depth, range));
}

template <class V>
void addCapture(const CapturedTile<LaneScalar<V>>& job) {
  dispatchQuantizer<V>(job.format, [&](auto quantize) {
    for (int n = job.rows.begin * kTileSide; n < job.rows.end * kTileSide; n += kLaneCount<V>) {
      const V mask = quantize(computeCaptureMask(loadRounded<V>(job.depths + n), V(job.range)));
      storeLanes(job.sum + n,
                 loadLanes<V>(job.sum + n) + (mask * V(job.gain)) * loadRounded<V>(job.speeds + n));
    }
  });
}

}  // namespace tarn::kernels
