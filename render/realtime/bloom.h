#pragma once

#include "core/kernels/game_kernels.h"
#include "core/scene/game.h"

namespace tarn {

/// The post-processing steps from the shaded screen to the game's final image, in order.
class Bloom {
 public:
  Bloom(const GameSettings& settings, const GameKernels& kernels, Size2 screenSize)
      : settings_(settings.bloom),
        supersampling_(settings.supersampling),
        kernels_(kernels),
        screenSize_(std::move(screenSize)) {}

  static Size2 getBufferSize(const Size2& screenSize) {
    return (screenSize + kBloomBlockSide - 1) / kBloomBlockSide;
  }

  /// Returns the radiance above the threshold, averaged in blocks.
  [[nodiscard]] Image extractBright(const Image& screen) const;
  [[nodiscard]] Image blurRows(const Image& bright) const;
  [[nodiscard]] Image blurColumns(const Image& blurred) const;
  /// Returns `screen` at the output size, with `bloom` added. `texelOffset` shifts `bloom`, in its own
  /// texels.
  [[nodiscard]] Image composite(Image screen, const Image& bloom,
                                const Vec2& texelOffset = Vec2::Zero()) const;

 private:
  [[nodiscard]] std::vector<float> computeGaussianWeights() const;
  [[nodiscard]] Image resolveSupersampling(const Image& screen) const;

  const BloomSettings& settings_;
  int supersampling_;
  const GameKernels& kernels_;
  Size2 screenSize_;
};

}  // namespace tarn
