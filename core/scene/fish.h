#pragma once

#include "core/geometry/skin.h"
#include "core/scene/actor.h"

namespace tarn {

struct Scene;

enum class Markings : uint8_t { Bars, Spots, Stripe, None };

/// The appearance of the built-in fish.
struct FishAppearance {
  Rgb backColor{0.035F, 0.06F, 0.022F};
  Rgb flankColor{0.5F, 0.47F, 0.17F};
  Rgb bellyColor{0.85F, 0.83F, 0.74F};
  Rgb finColor{0.85F, 0.16F, 0.03F};
  Markings markings = Markings::Bars;
  double build = 0.25;  ///< Body depth divided by length.
};

/// A user-supplied fish mesh.
struct FishModel {
  std::shared_ptr<const Mesh> mesh;
  std::shared_ptr<const Skin> skin;
  const Animation* clip = nullptr;  ///< Belongs to `skin`. If null, the built-in spine is used.
  Transform toUnitLength;           ///< Centred on the origin, and facing +X.
  Material material;
};

struct School {
  static constexpr double kMaxSpeedRatio = 3;  ///< A multiple of `speed`.
  /// The radius of a fish's bounding sphere, in body lengths.
  static constexpr double kClearance = 0.55;

  std::string name;
  int count = 100;
  int seed = 0;
  double length = 0.25;
  double variation = 0.25;
  double speed = 0.35;
  double beat = 2;  ///< Swimming cycles per second, at `speed`.

  Track<Vec3> home{Vec3::Zero()};
  double heading = 0;
  double roam = 3;
  Vec2 depth{0, 1e6};
  double settle = 2;

  double sight = 0.75;
  double spacing = 0.375;
  double separation = 1, alignment = 1, cohesion = 1, seeking = 1, restlessness = 1;

  std::vector<FollowTarget> fears;
  double fearDistance = 1.5;

  FishAppearance appearance;
  std::optional<FishModel> model;
};

struct FishSettings {
  std::vector<School> schools;
};

/// Declares the list `fish`. `scene` must already have its water, terrain and actors. Returns null if there
/// are no schools.
std::shared_ptr<const FishSettings> readFish(SettingsReader& rootReader, const Scene& scene,
                                             const Materials& materials);

}  // namespace tarn
