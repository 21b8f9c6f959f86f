#pragma once

#include <optional>
#include <vector>

#include "core/scene/actor.h"
#include "core/scene/water.h"

namespace tarn {

/// A source of air under the water.
struct BubbleEmitter {
  Vec3 position = Vec3::Zero();  ///< Relative to `follow`, if set.
  std::optional<FollowTarget> follow;
  double rate = 30;           ///< Bubbles a second.
  Vec2 radius{0.002, 0.012};  ///< Minimum and maximum.
  double spread = 0.03;
  double wobble = 1;
  std::optional<double> from, until;
  double life = 60;
  int seed = 0;

  [[nodiscard]] double getMaxLiveCount() const { return rate * life; }
};

/// Declares the list `bubbles`.
void readBubbles(SettingsReader& reader, std::vector<BubbleEmitter>& emitters,
                 const std::vector<Actor>& actors, const WaterSettings& water);

}  // namespace tarn
