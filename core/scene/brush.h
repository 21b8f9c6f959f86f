#pragma once

#include <memory>
#include <optional>

#include "core/base/image.h"
#include "core/kernels/brush_shape.h"

namespace tarn {

class SettingsReader;

/// What an actor stamps into the trail.
struct Brush {
  using Shape = BrushShape;

  Shape shape = Shape::Sphere;
  std::shared_ptr<const Image> image;

  /// Returns the brush value, from 0 to 1, at `offset` radii from the centre, in the actor's local X and Y.
  [[nodiscard]] double evaluate(const Vec2& offset) const;
};

struct ActorTrail {
  std::optional<double> radius;
  std::optional<Brush> brush;
  double value = 1;
};

/// Declares `brush` and `image`. Returns whether either is present.
bool readBrush(SettingsReader& reader, Brush& brush);

void declareSettings(SettingsReader& reader, ActorTrail& trail);

}  // namespace tarn
