#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/base/distribution.h"
#include "core/geometry/embree.h"
#include "core/geometry/triangles.h"

namespace tarn {

/// A point on a surface, in its shape's local space.
struct SurfacePoint {
  Vec3 position = Vec3::Zero();
  Vec3 normal = Vec3::UnitZ();  ///< Outward, of unit length.
  Vec3 shadingNormal = Vec3::UnitZ();
  std::optional<Vec2> uv;
  unsigned triangle = 0;             ///< Triangle index, for a mesh.
  Vec2 barycentrics = Vec2::Zero();  ///< Weights of the second and third vertex.
  unsigned batch = 0;                ///< Batch index, for scenery with several batches.
};

/// Triangles with their BVH, built once and shared by captures and the renderer.
class Mesh {
 public:
  explicit Mesh(Triangles triangles, embree::BuildMode mode = embree::BuildMode::Watertight);

  [[nodiscard]] const Triangles& getTriangles() const { return triangles_; }
  [[nodiscard]] const Box3& getBounds() const { return bounds_; }
  [[nodiscard]] double getArea() const { return areaDistribution_.getTotalWeight(); }
  [[nodiscard]] RTCScene getBvh() const { return bvh_.get(); }

  /// Returns the point on `triangle` with barycentric weights `u` and `v` for its second and third vertex.
  [[nodiscard]] SurfacePoint evaluatePoint(unsigned triangle, double u, double v) const;

  /// Interpolates the per-vertex attribute `values` at `point`.
  template <class Value>
  [[nodiscard]] auto interpolateAttribute(const std::vector<Value>& values, const SurfacePoint& point) const {
    const auto getVertexValue = [&](int n) {
      return values[triangles_.indices[point.triangle][n]].template cast<double>();
    };
    return (getVertexValue(0) + point.barycentrics.x() * (getVertexValue(1) - getVertexValue(0)) +
            point.barycentrics.y() * (getVertexValue(2) - getVertexValue(0)))
        .eval();
  }

  /// Samples a point uniformly by area.
  [[nodiscard]] SurfacePoint samplePoint(const Vec2& random) const;

  /// Returns the distance to the first triangle, or 0 if the origin is inside, that is, if `ray` exits more
  /// surfaces than it enters. That rule holds for overlapping pieces, and for a boat hull with no deck.
  [[nodiscard]] std::optional<double> findHitDistance(const Ray& ray) const;

  /// Returns the nearest point on a triangle, or `nullopt` if none is within `maxDistance`.
  [[nodiscard]] std::optional<SurfacePoint> findNearestPoint(const Vec3& point, double maxDistance) const;

 private:
  Triangles triangles_;
  Box3 bounds_;
  Distribution areaDistribution_;
  embree::SceneHandle bvh_;
};

}  // namespace tarn
