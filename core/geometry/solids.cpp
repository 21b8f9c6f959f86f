#include "core/geometry/solids.h"

#include <cassert>

#include "core/base/trig.h"
#include "core/kernels/solids.h"

namespace tarn {
namespace {

/// Samples one of three patches by area, and remaps `u` to [0, 1).
int samplePatch(const Vec3& areas, double& u) {
  u *= areas.sum();
  int patch = 0;
  for (; patch < 2 && u >= areas[patch]; ++patch) u -= areas[patch];
  u = std::min(1.0, u / areas[patch]);
  return patch;
}

Vec3 computeFaceAreas(const Vec3& halfSize) {
  return 8 * Vec3(halfSize.y() * halfSize.z(), halfSize.z() * halfSize.x(), halfSize.x() * halfSize.y());
}

}  // namespace

RayInterval Cuboid::clipRay(const Ray& ray) const {
  const auto [enter, exit] = kernels::clipToCuboid(toKernelVector(halfSize), toKernelVector(ray.origin),
                                                   toKernelVector(ray.direction));
  return {enter, exit};
}

Vec3 Cuboid::computeNormal(const Vec3& point) const {
  int axis = 0;
  (point.cwiseAbs() - halfSize).maxCoeff(&axis);
  return std::copysign(1.0, point[axis]) * Vec3::Unit(axis);
}

double Cuboid::getArea() const { return computeFaceAreas(halfSize).sum(); }

Vec3 Cuboid::samplePoint(const Vec2& random) const {
  double u = random.x();
  const int axis = samplePatch(computeFaceAreas(halfSize), u);
  Vec3 unit;
  unit[axis] = u < 0.5 ? -1 : 1;
  unit[(axis + 1) % 3] = u < 0.5 ? 4 * u - 1 : 4 * u - 3;
  unit[(axis + 2) % 3] = 2 * random.y() - 1;
  return unit.cwiseProduct(halfSize);
}

RoundCone::RoundCone(double length, double bottomRadius, double topRadius)
    : halfLength_(length / 2),
      bottomRadius_(bottomRadius),
      topRadius_(topRadius),
      sinTaper_(length > 0 ? (bottomRadius - topRadius) / length : 0),
      cosTaper_(std::sqrt(1 - square(sinTaper_))) {
  assert(std::abs(sinTaper_) < 1);
}

Box3 RoundCone::computeBounds(const Transform& transform) const {
  const auto getSphereBounds = [&](double z, double radius) {
    const Vec3 center = transform * (z * Vec3::UnitZ());
    const Vec3 extent = radius * transform.linear().rowwise().norm();
    return Box3(center - extent, center + extent);
  };
  return getSphereBounds(-halfLength_, bottomRadius_).extend(getSphereBounds(halfLength_, topRadius_));
}

double RoundCone::findNearestCenter(const Vec3& point) const {
  return std::clamp(point.z() - point.head<2>().norm() * sinTaper_ / cosTaper_, -halfLength_, halfLength_);
}

Vec3 RoundCone::findNearestPoint(const Vec3& point) const {
  const Vec3 center = findNearestCenter(point) * Vec3::UnitZ();
  const double radius = bottomRadius_ - (center.z() + halfLength_) * sinTaper_;
  return (point - center).norm() <= radius ? point : center + radius * computeNormal(point);
}

RayInterval RoundCone::clipRay(const Ray& ray) const {
  const auto [enter, exit] =
      kernels::clipToRoundCone(getParameters(), toKernelVector(ray.origin), toKernelVector(ray.direction));
  return {enter, exit};
}

Vec3 RoundCone::computeNormal(const Vec3& point) const {
  return (point - findNearestCenter(point) * Vec3::UnitZ()).normalized();
}

Vec3 RoundCone::computePatchAreas() const {
  return 2 * kPi *
         Vec3(square(bottomRadius_) * (1 + sinTaper_),
              (bottomRadius_ + topRadius_) * halfLength_ * square(cosTaper_),
              square(topRadius_) * (1 - sinTaper_));
}

Vec3 RoundCone::samplePoint(const Vec2& random) const {
  double u = random.x();
  const int patch = samplePatch(computePatchAreas(), u);
  // The point lies on the sphere at `axisFraction` of the axis, where the normal's z is `normalZ`.
  double axisFraction = patch == 0 ? 0 : 1;
  const double normalZ = patch == 1 ? sinTaper_ : mix(sinTaper_, patch == 0 ? -1.0 : 1.0, u);
  if (patch == 1) {
    const double radius = std::sqrt(mix(square(bottomRadius_), square(topRadius_), u));
    axisFraction = u * (bottomRadius_ + topRadius_) / (bottomRadius_ + radius);
  }
  const auto [sine, cosine] = computeSinCosTurns(random.y());
  const double normalRadius = std::sqrt(std::max(0.0, 1 - square(normalZ)));
  return mix(-halfLength_, halfLength_, axisFraction) * Vec3::UnitZ() +
         mix(bottomRadius_, topRadius_, axisFraction) *
             Vec3(normalRadius * cosine, normalRadius * sine, normalZ);
}

}  // namespace tarn
