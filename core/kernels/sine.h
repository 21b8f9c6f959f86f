#pragma once

#include "core/kernels/lanes.h"

namespace tarn::kernels {

/// Returns sin(2 pi turns) with an absolute error under 2e-7, for up to 2^22 turns. Library sines differ
/// between instruction sets.
template <class V>
V approximateSinTurns(V turns) {
  const V roundingBias(0x1.8p23F);  // Adding this discards the fraction bits.
  const V reduced = turns - ((turns + roundingBias) - roundingBias);
  const V x = maxExact(minExact(reduced, V(0.5F) - reduced), V(-0.5F) - reduced);  // Range: a quarter turn.
  const V x2 = x * x;
  V series(-15.0946426F);  // Taylor series, in turns.
  for (const float coefficient : {42.0586939F, -76.7058598F, 81.6052493F, -41.3417022F, 6.28318531F}) {
    series = series * x2 + V(coefficient);
  }
  return series * x;
}

/// The period in y of `sampleSineNoise`, so that panning can wrap. The noise is smooth, roughly from -1 to 1,
/// with a feature size of about half a unit. It uses only sines, so it ports to any shading language.
constexpr float kNoisePeriod = 16;

template <class V>
V sampleSineNoise(V x, V y) {
  const auto evaluateLayer = [&](float frequencyX, float frequencyY, float phase) {
    return approximateSinTurns((V(frequencyX) * x + V(frequencyY) * y) + V(phase));
  };
  return ((evaluateLayer(0.83F, 0.3125F, 0.0F) + evaluateLayer(-0.59F, 0.6875F, 0.3F)) * V(0.32F) +
          (evaluateLayer(1.37F, -0.4375F, 0.7F) + evaluateLayer(0.29F, 1.0625F, 0.15F)) * V(0.22F)) +
         evaluateLayer(1.91F, 0.9375F, 0.5F) * V(0.12F);
}

}  // namespace tarn::kernels
