#pragma once

#include "core/base/math.h"

namespace tarn {

struct Fish {
  Vec3 position;   ///< Of the body's centre.
  Vec3 direction;  ///< Of unit length.
  Vec3 curvature;  ///< Change in `direction` per body length swum.
  double speed;
  double length;
  double phase;       ///< Of the swim cycle, from 0 to 1.
  double alarmLevel;  ///< From 0, calm, to 1.
  int64_t index;

  [[nodiscard]] Vec3 getLeftAxis() const { return Vec3::UnitZ().cross(direction).normalized(); }
  /// Returns the body's leftward bend from tail to nose, in radians.
  [[nodiscard]] double getBendAngle() const { return curvature.cwiseProduct(getLeftAxis()).sum(); }
};

}  // namespace tarn
