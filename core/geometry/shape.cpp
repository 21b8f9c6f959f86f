#include "core/geometry/shape.h"

namespace tarn {
namespace {

template <class Visitor>
auto visitSolid(const Shape::Geometry& geometry, Visitor visitor) {
  const auto* cuboid = std::get_if<Cuboid>(&geometry);
  return cuboid != nullptr ? visitor(*cuboid) : visitor(std::get<RoundCone>(geometry));
}

}  // namespace

Box3 Shape::computeBounds(const Transform& transform) const {
  if (getMesh() != nullptr) return getMesh()->getBounds().transformed(transform);
  return visitSolid(geometry_, [&](const auto& solid) { return solid.computeBounds(transform); });
}

std::optional<Vec3> Shape::findNearestPoint(const Vec3& point, double maxDistance) const {
  if (getMesh() == nullptr) {
    return visitSolid(geometry_, [&](const auto& solid) { return solid.findNearestPoint(point); });
  }
  if (getMesh()->getBounds().contains(point) && findHitDistance({point, -Vec3::UnitZ()}) == 0) return point;
  const std::optional<SurfacePoint> nearest = getMesh()->findNearestPoint(point, maxDistance);
  return nearest ? std::optional(nearest->position) : std::nullopt;
}

double Shape::getArea() const {
  if (getMesh() != nullptr) return getMesh()->getArea();
  return visitSolid(geometry_, [](const auto& solid) { return solid.getArea(); });
}

SurfacePoint Shape::samplePoint(const Vec2& random) const {
  if (getMesh() != nullptr) return getMesh()->samplePoint(random);
  return evaluatePoint(visitSolid(geometry_, [&](const auto& solid) { return solid.samplePoint(random); }));
}

std::optional<double> Shape::findHitDistance(const Ray& ray) const {
  if (getMesh() != nullptr) return getMesh()->findHitDistance(ray);
  const RayInterval interval = clipRay(ray);
  if (interval.empty() || interval.exit < 0) return std::nullopt;
  return std::max(0.0, interval.enter);
}

RayInterval Shape::clipRay(const Ray& ray) const {
  return visitSolid(geometry_, [&](const auto& solid) { return solid.clipRay(ray); });
}

SurfacePoint Shape::evaluatePoint(const Vec3& position) const {
  const Vec3 normal = visitSolid(geometry_, [&](const auto& solid) { return solid.computeNormal(position); });
  return {position, normal, normal, std::nullopt};
}

}  // namespace tarn
