#pragma once

#include <cmath>

#include "core/base/directions.h"

// Latitude-longitude coordinates: v runs from the zenith down, and u from left to right with +X at the
// centre.
namespace tarn {

inline Vec3 panoramaToDirection(const Vec2& uv) {
  return createDirectionFromZ(std::cos(kPi * uv.y()), 0.5 - uv.x());
}

inline Vec2 directionToPanorama(const Vec3& direction) {
  const Eigen::Vector3f d = direction.cast<float>();
  return {0.5 - std::atan2(d.y(), d.x()) / (2 * kPi), std::acos(std::clamp(d.z(), -1.0F, 1.0F)) / kPi};
}

}  // namespace tarn
