#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/math.h"
#include "core/kernels/solid_parameters.h"

// Convex solids in local space. Ray intersections are closed-form, so the result is the same on any machine.
namespace tarn {

inline Vector<double> toKernelVector(const Vec3& v) { return {v.x(), v.y(), v.z()}; }

/// The interval of a ray's infinite line that is inside a solid.
struct RayInterval {
  double enter = std::numeric_limits<double>::infinity();
  double exit = -std::numeric_limits<double>::infinity();

  [[nodiscard]] bool empty() const { return !(enter <= exit); }
};

struct Cuboid {
  Vec3 halfSize;

  [[nodiscard]] Box3 computeBounds(const Transform& transform) const {
    return Box3(-halfSize, halfSize).transformed(transform);
  }
  /// Returns the nearest point, or `point` if it is inside.
  [[nodiscard]] Vec3 findNearestPoint(const Vec3& point) const {
    return point.cwiseMax(-halfSize).cwiseMin(halfSize);
  }
  [[nodiscard]] RayInterval clipRay(const Ray& ray) const;
  [[nodiscard]] Vec3 computeNormal(const Vec3& point) const;
  [[nodiscard]] double getArea() const;
  /// Samples a point uniformly by area.
  [[nodiscard]] Vec3 samplePoint(const Vec2& random) const;
};

/// The hull of two spheres on the Z axis, `length` apart: a sphere, a capsule or a tapered limb.
class RoundCone {
 public:
  /// Neither sphere may contain the other, unless they are identical.
  RoundCone(double length, double bottomRadius, double topRadius);
  static RoundCone createSphere(double radius) { return {0, radius, radius}; }

  [[nodiscard]] Box3 computeBounds(const Transform& transform) const;
  /// Returns the nearest point, or `point` if it is inside.
  [[nodiscard]] Vec3 findNearestPoint(const Vec3& point) const;
  [[nodiscard]] RayInterval clipRay(const Ray& ray) const;
  [[nodiscard]] Vec3 computeNormal(const Vec3& point) const;
  [[nodiscard]] double getArea() const { return computePatchAreas().sum(); }
  /// Samples a point uniformly by area.
  [[nodiscard]] Vec3 samplePoint(const Vec2& random) const;

  [[nodiscard]] RoundConeParameters getParameters() const {
    return {halfLength_, bottomRadius_, topRadius_, sinTaper_, cosTaper_};
  }

 private:
  /// Returns the z of the centre of the swept sphere that is nearest to `point`.
  [[nodiscard]] double findNearestCenter(const Vec3& point) const;
  /// Returns the areas of the bottom cap, the side and the top cap.
  [[nodiscard]] Vec3 computePatchAreas() const;

  double halfLength_;
  double bottomRadius_;
  double topRadius_;
  double sinTaper_;
  double cosTaper_;
};

}  // namespace tarn
