#pragma once

#include "core/kernels/lanes.h"
#include "core/kernels/solid_parameters.h"

// Closed-form intersections of parallel rays with convex solids.
namespace tarn::kernels {

/// The interval of each ray's infinite line that is inside a solid. If it is empty, `enter` exceeds `exit`.
template <class V>
struct LaneInterval {
  V enter, exit;
};

template <class V>
LaneInterval<V> clipToCuboid(const Vector<double>& halfSize, const Vector<V>& origin,
                             const Vector<double>& direction) {
  const V infinity(__builtin_inf());
  LaneInterval<V> interval{-infinity, infinity};
  const auto clipToSlab = [&](double halfExtent, V axisOrigin, double axisDirection) {
    if (axisDirection == 0) {
      interval.enter =
          selectLanes(maxExact(axisOrigin, -axisOrigin) > V(halfExtent), infinity, interval.enter);
      interval.exit =
          selectLanes(maxExact(axisOrigin, -axisOrigin) > V(halfExtent), -infinity, interval.exit);
      return;
    }
    const V farFace(__builtin_copysign(halfExtent, axisDirection));
    interval.enter = maxExact(interval.enter, divideExact(-farFace - axisOrigin, V(axisDirection)));
    interval.exit = minExact(interval.exit, divideExact(farFace - axisOrigin, V(axisDirection)));
  };
  clipToSlab(halfSize.x, origin.x, direction.x);
  clipToSlab(halfSize.y, origin.y, direction.y);
  clipToSlab(halfSize.z, origin.z, direction.z);
  return interval;
}

template <class V, class Mask>
void extendInterval(LaneInterval<V>& interval, Mask mask, V enter, V exit) {
  interval = {selectLanes(mask, minExact(interval.enter, enter), interval.enter),
              selectLanes(mask, maxExact(interval.exit, exit), interval.exit)};
}

/// Calls `callback(isReal, sqrt(discriminant))` if a t^2 + 2 halfB t + c has real roots in any lane.
template <class V, class Callback>
void solveQuadratic(double a, V halfB, V c, Callback callback) {
  const V discriminant = halfB * halfB - V(a) * c;
  const auto isReal = discriminant >= V(0.0);
  if (isAnyLaneSet(isReal)) callback(isReal, sqrtExact(maxExact(discriminant, V(0.0))));
}

template <class V>
LaneInterval<V> clipToRoundCone(const RoundConeParameters& cone, const Vector<V>& origin,
                                const Vector<double>& direction) {
  const V infinity(__builtin_inf());
  LaneInterval<V> interval{infinity, -infinity};
  const double xyDD = direction.x * direction.x + direction.y * direction.y;
  const V xyOD = origin.x * V(direction.x) + origin.y * V(direction.y);
  const V xyOO = origin.x * origin.x + origin.y * origin.y;
  const double lengthSquared = xyDD + direction.z * direction.z;
  const auto addSphere = [&](double centerZ, double radius) {
    const V z = origin.z - V(centerZ);
    const V halfB = xyOD + z * V(direction.z);
    solveQuadratic(lengthSquared, halfB, (xyOO + z * z) - V(radius * radius), [&](auto isReal, V root) {
      extendInterval(interval, isReal, (halfB + root) * V(-1 / lengthSquared),
                     (halfB - root) * V(-1 / lengthSquared));
    });
  };
  addSphere(-cone.halfLength, cone.bottomRadius);
  if (cone.halfLength == 0) return interval;
  addSphere(cone.halfLength, cone.topRadius);

  // The side is (distance from the axis) * cos + z * sin = bottom radius, with z from the bottom centre.
  const V z = origin.z + V(cone.halfLength);
  const double cos2 = cone.cosTaper * cone.cosTaper;
  const V radialTerm = V(cone.bottomRadius) - z * V(cone.sinTaper);
  const double taperRate = direction.z * cone.sinTaper;
  const double a = cos2 * xyDD - taperRate * taperRate;
  const V halfB = V(cos2) * xyOD + radialTerm * V(taperRate);
  const V c = V(cos2) * xyOO - radialTerm * radialTerm;
  const auto addSide = [&](auto isValid, V t) {
    const V hitZ = z + t * V(direction.z);
    extendInterval(interval,
                   isValid && hitZ >= V(cone.bottomRadius * cone.sinTaper) &&
                       hitZ <= V(2 * cone.halfLength + cone.topRadius * cone.sinTaper),
                   t, t);
  };
  solveQuadratic(a, halfB, c, [&](auto isReal, V root) {
    // A ray may run along the side, where `a` vanishes. This form of the roots never cancels.
    const V q = selectLanes(halfB < V(0.0), root - halfB, -root - halfB);
    if (a != 0) addSide(isReal, divideExact(q, V(a)));
    addSide(isReal && q != V(0.0), divideExact(c, q));
  });
  return interval;
}

}  // namespace tarn::kernels
