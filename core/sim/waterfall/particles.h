#pragma once

#include "core/sim/waterfall/waterfall_mask.h"

// Particles are stateless: each is a function of its index, the time and the mask. Positions are relative to
// the waterfall's position.
namespace tarn {

/// A disc at the waterfall's base, displaced upward by noise.
struct Splash {
  Vec2 center;
  double radius;
  double height;
  double opacity;  ///< Evaluated at the centre, so a splash is never partly masked.
  float variant;

  /// Returns the height at `offset` from the centre, in radii.
  [[nodiscard]] double evaluateHeight(const Vec2& offset) const;
};

/// Returns the splashes that are not fully masked.
std::vector<Splash> generateSplashes(const WaterfallMask& mask, double time);

/// Water that hit an actor, and flows over it and down.
struct RunoffDrop {
  Vec3 head;
  Vec3 tail;
  double radius;
};

std::vector<RunoffDrop> generateRunoffDrops(const WaterfallMask& mask, double time);

}  // namespace tarn
