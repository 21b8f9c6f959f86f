#pragma once

#include "core/kernels/kernels.h"
#include "core/kernels/sine.h"

// A stylised waterfall: flat colours, separated by narrow smoothsteps of panning, distorted noise.
namespace tarn::kernels {

/// Returns smoothstep(-softness, softness, x).
template <class V>
V applySoftThreshold(V x, float softness) {
  const V t = minExact(V(1.0F), maxExact(V(0.0F), divideExact(x, V(2 * softness)) + V(0.5F)));
  return t * t * (V(3.0F) - V(2.0F) * t);
}

template <class V>
struct WaterfallTexel {
  V u, v;                 ///< In metres.
  V highlightCoordinate;  ///< 0 at the top, and 1 where the highlight ends.
  V highlightWeight;      ///< 0 where there is no highlight.
  V outline;
};

template <class V>
Vector<V> shadeWaterfallTexel(const WaterfallShading& style, const WaterfallTexel<V>& texel) {
  constexpr float kVerticalScale = 0.25F;  // Streaks are four times as long as they are wide.
  const V x = texel.u * V(style.frequency);
  const V y = texel.v * V(style.frequency * kVerticalScale);
  const V distortion =
      sampleSineNoise(x * V(0.6F) + V(3.1F), y * V(2.0F) - V(style.noisePan)) * V(style.distortion);
  const V streakX = x + distortion * V(0.5F);
  const V streakY = (y - V(style.foamPan)) + distortion * V(kVerticalScale);

  const V dark =
      applySoftThreshold(sampleSineNoise(streakX * V(0.55F) + V(7.3F), streakY) - V(0.1F), style.softness);
  const V streaks =
      applySoftThreshold(sampleSineNoise(streakX, streakY) - V(style.foamThreshold), style.softness);
  const V highlightEnd = V(1.0F) + sampleSineNoise(x * V(1.3F) + distortion, V(style.noisePan)) * V(0.35F);
  const V highlight =
      applySoftThreshold(highlightEnd - texel.highlightCoordinate, style.softness) * texel.highlightWeight;
  const V foam = maxExact(maxExact(streaks, highlight), texel.outline);

  const auto shadeChannel = [&](float WaterfallShading::Color::* c) {
    return lerpLanes(lerpLanes(V(style.water.*c), V(style.dark.*c), dark), V(style.foam.*c), foam);
  };
  return {shadeChannel(&WaterfallShading::Color::r), shadeChannel(&WaterfallShading::Color::g),
          shadeChannel(&WaterfallShading::Color::b)};
}

template <class V>
void shadeWaterfall(const WaterfallColorJob& job, Range rows) {
  for (int j = rows.begin; j < rows.end; ++j) {
    for (int i = 0; i < job.mask.width; i += kLaneCount<V>) {
      const auto loadTexels = [&](const ConstFloatView& view) { return loadLanes<V>(getRow(view, j) + i); };
      const auto [r, g, b] = shadeWaterfallTexel<V>(
          job.style, {loadTexels(job.u), loadTexels(job.v), loadTexels(job.highlightCoordinate),
                      loadTexels(job.highlightWeight), loadTexels(job.outline)});
      storeLanes(job.colors, i, j,
                 Vector<V>{r * loadTexels(job.mask), g * loadTexels(job.mask), b * loadTexels(job.mask)});
    }
  }
}

}  // namespace tarn::kernels
