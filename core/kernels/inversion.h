#pragma once

#include "core/kernels/lanes.h"

namespace tarn::kernels {

/// The wave displacement at a rest position, with the derivatives of its horizontal part.
template <class V>
struct WaveDisplacement {
  V x, y, z;
  V xx, xy, yy;
};

/// Returns the offset from a target point to the rest position that the waves displace onto it (x, y), and
/// the height there (z). `evaluateDisplacement(x, y)` evaluates the waves at an offset.
///
/// Uses Newton's method, damped in proportion to the residual so that it cannot overshoot at a sharp crest.
/// `curvature` is half the sum of steepness times wavenumber. Each lane terminates independently of the
/// others.
template <class V, class Evaluate>
Vector<V> solveRestOffset(Evaluate evaluateDisplacement, V tolerance, V curvature) {
  constexpr int kMaxIterations = 48;
  V x(0.0F);
  V y(0.0F);
  for (int iteration = 0;; ++iteration) {
    const WaveDisplacement<V> displacement = evaluateDisplacement(x, y);
    const V residualX = x + displacement.x;
    const V residualY = y + displacement.y;
    const V residual = sqrtExact(residualX * residualX + residualY * residualY);
    const auto isActive = residual > tolerance;
    if (!isAnyLaneSet(isActive) || iteration == kMaxIterations) return {x, y, displacement.z};

    const V diagonal = V(1.0F) + minExact(V(1.0F), curvature * residual);
    const V a = diagonal + displacement.xx;
    const V d = diagonal + displacement.yy;
    const V determinant = a * d - displacement.xy * displacement.xy;
    const auto isDefinite =
        minExact(a, determinant) > V(0.0F);  // Else the surface folds: use a fixed-point step.
    x = selectLanes(
        isActive,
        x - selectLanes(isDefinite, divideExact(d * residualX - displacement.xy * residualY, determinant),
                        residualX),
        x);
    y = selectLanes(
        isActive,
        y - selectLanes(isDefinite, divideExact(a * residualY - displacement.xy * residualX, determinant),
                        residualY),
        y);
  }
}

}  // namespace tarn::kernels
