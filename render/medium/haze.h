#pragma once

#include "render/medium/medium.h"

namespace tarn {

/// A homogeneous layer of droplets in the air, up to a given height.
class Haze {
 public:
  /// `top` is the z of the layer's upper boundary in ray space.
  Haze(const HazeSettings& settings, double top)
      : medium_(static_cast<float>(settings.density) * (1 - settings.color),
                static_cast<float>(settings.density) * settings.color, settings.anisotropy),
        top_(top) {}

  [[nodiscard]] const Medium& getMedium() const { return medium_; }

  /// Returns the segment of `ray` within `distance` that is inside the layer.
  [[nodiscard]] RaySegment clipRay(const Ray& ray, double distance) const {
    const double topDistance = (top_ - ray.origin.z()) / ray.direction.z();
    if (ray.origin.z() < top_) return {0, ray.direction.z() > 0 ? std::min(distance, topDistance) : distance};
    return ray.direction.z() < 0 && topDistance < distance ? RaySegment{topDistance, distance - topDistance}
                                                           : RaySegment{0, 0};
  }

 private:
  Medium medium_;
  double top_;
};

}  // namespace tarn
