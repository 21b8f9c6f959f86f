#pragma once

#include <optional>
#include <vector>

#include "core/geometry/embree.h"
#include "render/scene/instance.h"

namespace tarn {

/// The instances with closed-form ray intersections. The largest few, such as floors and walls, overlap every
/// ray, and testing them directly costs less than a call to Embree. The others go into Embree's BVH.
class AnalyticShapeSet {
 public:
  struct Intersection {
    const Instance* instance = nullptr;
    double distance;
  };

  explicit AnalyticShapeSet(const std::vector<Instance>& instances);

  /// Returns null if no instance goes into the BVH. Primitive IDs are the indices of `getBvhInstance`.
  [[nodiscard]] RTCGeometry createGeometry() const;
  [[nodiscard]] const Instance& getBvhInstance(unsigned primitiveId) const {
    return *bvhInstances_[primitiveId];
  }

  /// Intersects only the largest instances. With `acceptAnyHit`, the result may not be the closest hit.
  [[nodiscard]] Intersection intersectLargest(const Ray& ray, double maxDistance, bool acceptAnyHit) const;

 private:
  static constexpr int kMaxLargestCount = 8;
  using Bounds = std::array<std::array<float, kMaxLargestCount>, 3>;

  std::vector<const Instance*> largest_, bvhInstances_;
  Bounds boundsMin_{}, boundsMax_{};
};

}  // namespace tarn
