#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "core/geometry/mesh.h"
#include "core/geometry/solids.h"

namespace tarn {

/// An analytic solid or a mesh, in local space.
class Shape {
 public:
  using Geometry = std::variant<Cuboid, RoundCone, std::shared_ptr<const Mesh>>;

  explicit Shape(Geometry geometry) : geometry_(std::move(geometry)) {}

  [[nodiscard]] const Geometry& getGeometry() const { return geometry_; }

  /// Returns null for an analytic solid.
  [[nodiscard]] const Mesh* getMesh() const {
    const auto* mesh = std::get_if<std::shared_ptr<const Mesh>>(&geometry_);
    return mesh != nullptr ? mesh->get() : nullptr;
  }

  /// Returns the bounds after `transform`: tight for a solid, and around the transformed local box for a
  /// mesh.
  [[nodiscard]] Box3 computeBounds(const Transform& transform) const;
  [[nodiscard]] double getArea() const;
  /// Samples a point uniformly by area.
  [[nodiscard]] SurfacePoint samplePoint(const Vec2& random) const;
  /// Returns the distance along `ray` to the shape, or 0 if the origin is inside.
  [[nodiscard]] std::optional<double> findHitDistance(const Ray& ray) const;
  /// Returns the nearest point, or `point` if it is inside. For a mesh, returns `nullopt` beyond
  /// `maxDistance`.
  [[nodiscard]] std::optional<Vec3> findNearestPoint(const Vec3& point, double maxDistance) const;

  // For solids only: Embree intersects meshes.
  [[nodiscard]] RayInterval clipRay(const Ray& ray) const;
  [[nodiscard]] SurfacePoint evaluatePoint(const Vec3& position) const;

 private:
  Geometry geometry_;
};

/// A shape placed in the world: a simple actor, or one limb of a jointed one.
struct ShapeInstance {
  Shape shape;
  Transform toWorld;

  [[nodiscard]] Box3 computeBounds() const { return shape.computeBounds(toWorld); }
};

inline Box3 computeUnionBounds(const std::vector<ShapeInstance>& instances) {
  Box3 bounds;
  for (const ShapeInstance& instance : instances) bounds.extend(instance.computeBounds());
  return bounds;
}

}  // namespace tarn
