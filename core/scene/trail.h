#pragma once

#include "core/base/grid_domain.h"
#include "core/base/storage.h"
#include "core/scene/actor.h"

// Trails, and the ground that shows them.
namespace tarn {

enum class TrailClip : uint8_t { Circle, Square };

struct TrailSettings {
  GridDomain grid{.size = {20, 20}};
  std::optional<FollowTarget> follow;
  TexelFormat format;
  double fade = 0.004;
  bool snap = false;
  TrailClip clip = TrailClip::Circle;
  Brush brush;
  double rippleGain = 0;
};

struct SnowSettings {
  GridDomain grid{.size = {10, 10}};
  double level = 0;
  double depth = 0.2;
  double press = 0.85;
  double drifts = 0.3;
  double edge = 1;
  double crumble = 0.85;
  Rgb color{0.88F, 0.9F, 0.93F};
};

void declareSettings(SettingsReader& reader, TrailSettings& trail, const std::vector<Actor>& actors);
void declareSettings(SettingsReader& reader, SnowSettings& snow);

}  // namespace tarn
