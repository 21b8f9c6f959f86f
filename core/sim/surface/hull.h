#pragma once

#include <vector>

#include "core/scene/actor.h"

namespace tarn {

/// A floating body as vertical columns in its floating frame, with its mass properties. Masses are expressed
/// as volumes of water.
struct Hull {
  struct Column {
    Vec3 bottom;
    double height;
  };

  std::vector<Column> columns;
  double columnArea = 0;
  double mass = 0;
  double waterline = 0;  ///< The waterline's z when the body lies level in still water.
  double waterlineArea = 0;
  Vec3 centerOfMass = Vec3::Zero();
  Vec2 inertia = Vec2::Zero();         ///< About X and Y.
  Vec2 rightingMoment = Vec2::Zero();  ///< Moment per radian of roll and of pitch.

  /// Rotates `shape` by `degrees` about X and Y first. A shape without volume gives no columns.
  Hull(const Shape& shape, const Vec2& degrees, const Buoyancy& buoyancy);
};

}  // namespace tarn
