#pragma once

#include <array>
#include <cstdint>

#include "core/base/math.h"

namespace tarn {

enum class Overlap : uint8_t { Outside, Partial, Inside };

/// The view volume of a pinhole camera, with no near or far plane.
class Frustum {
 public:
  /// `corners` are the directions of the image's corners, in clockwise or anticlockwise order.
  Frustum(Vec3 eye, const std::array<Vec3, 4>& corners) : eye_(std::move(eye)) {
    for (size_t n = 0; n < corners.size(); ++n) {
      const Vec3 normal = corners[n].cross(corners[(n + 1) % 4]);
      inwardNormals_[n] = normal.dot(corners[(n + 2) % 4]) > 0 ? normal : Vec3(-normal);
    }
  }

  /// Classifies `box` conservatively: a box just outside a corner may be reported as `Partial`.
  [[nodiscard]] Overlap classifyBox(const Box3& box) const {
    Overlap result = Overlap::Inside;
    for (const Vec3& normal : inwardNormals_) {
      const double centerDistance = normal.dot(box.center() - eye_);
      const double projectedRadius = normal.cwiseAbs().dot(box.sizes()) / 2;
      if (centerDistance + projectedRadius < 0) return Overlap::Outside;
      if (centerDistance - projectedRadius < 0) result = Overlap::Partial;
    }
    return result;
  }

 private:
  Vec3 eye_;
  std::array<Vec3, 4> inwardNormals_;
};

}  // namespace tarn
