#pragma once

#include <memory>

#include "core/base/image.h"
#include "core/base/lazy.h"
#include "core/scene/view.h"

namespace tarn {

struct ScrollingLayer {
  double size;  ///< Tile size.
  Vec2 velocity;
};

struct GameCausticSettings {
  std::shared_ptr<const Grid> image;  ///< Null if the map is generated.
  int seed = 0;
  ScrollingLayer first{2.6, {0.12, 0.05}};
  ScrollingLayer second{1.9, {-0.07, 0.1}};
  double strength = 0.9;
  double depth = 0.5;
  double range = 40;
  Lazy<Grid> generated;  ///< Lazy, as most scenes never use it.

  [[nodiscard]] const Grid& getMap() const;
};

struct BloomSettings {
  double threshold = 1;
  double ceiling = 30;
  double radius = 0.008;  ///< Standard deviation, as a fraction of the image width.
  double strength = 0.25;
};

/// The parameters of the real-time water shader.
struct GameSettings {
  int supersampling = 1;
  double reflection = 0.5;
  double refraction = 1;
  bool masksRefraction = true;
  double shoreFade = 0.25;
  double specular = 1;
  double specularPower = 3000;
  GameCausticSettings caustics;
  BloomSettings bloom;
};

/// Never returns null: a scene with no `game` table gets the defaults.
std::shared_ptr<const GameSettings> readGame(SettingsReader& rootReader, const RenderSettings& render);

}  // namespace tarn
