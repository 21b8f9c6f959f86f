#pragma once

#include "render/realtime/layers.h"

namespace tarn {

/// The bit-exact passes. Each depends only on earlier ones.
enum class GamePass : uint8_t {
  Mask,
  Caustics,
  Scattering,
  Shore,
  Refraction,
  Reflection,
  Fresnel,
  Specular,
  Water,
  Bright,
  Blur,
  Bloom,
  Composite
};

/// What a game has rendered when its water shader starts.
struct GameTargets {
  SceneLayer scene;
  WaterLayer water;
  Image planarReflection;
};

/// All inputs of the water shader for one frame. Copies are cheap, and may be modified to test the effect.
struct GameFrame {
  std::shared_ptr<const GameTargets> targets;
  GameUniforms uniforms;
  const GameSettings* settings;
  const GameKernels* kernels;

  /// Renders `pass`, bit-identically on every instruction set and thread count.
  [[nodiscard]] Image shade(GamePass pass) const;
};

/// These return jobs with their inputs bound, except the water job's inputs that the scene job produces.
GameSceneJob createGameSceneJob(const SceneLayer& layer, const GameUniforms& uniforms);
GameWaterJob createGameWaterJob(const GameTargets& targets, const GameUniforms& uniforms);

/// Returns `layer` with caustics and scattering applied.
Image shadeScene(const SceneLayer& layer, const GameUniforms& uniforms, const GameKernels& kernels);

}  // namespace tarn
