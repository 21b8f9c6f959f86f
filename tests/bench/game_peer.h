#pragma once

#include <vector>

#include "core/kernels/game_kernels.h"

namespace tarn::bench {

/// Implements the game's water shader as per-pixel loops with libm functions. Reuses its buffers between
/// calls.
class BaselineGameShader {
 public:
  /// Reads only the inputs of `scene` and `water`, except those that the scene pass would produce for the
  /// water pass.
  BaselineGameShader(const GameSceneJob& scene, const GameWaterJob& water);

  /// Returns the image, with four floats per pixel. Its width and height must be multiples of 4.
  const std::vector<float>& shade(float threshold, float ceiling, float radius, float strength);

 private:
  void shadeScene();
  void shadeWater();
  void addBloom(float threshold, float ceiling, float radius, float strength);

  GameSceneJob scene_;
  GameWaterJob water_;
  int width_, height_;
  std::vector<float> scattered_, image_, bright_, blurred_;
};

}  // namespace tarn::bench
