#include "core/io/color.h"

#include <cmath>

#include "core/base/parallel.h"

namespace tarn {
namespace {

/// The curve of the Khronos PBR Neutral tone mapper.
Rgb applyToneCurve(Rgb color) {
  constexpr float kToe = 0.04F;
  constexpr float kShoulder = 0.76F;
  constexpr float kDesaturation = 0.15F;
  const float minChannel = color.minCoeff();
  color -= minChannel < 2 * kToe ? minChannel - square(minChannel) / (4 * kToe) : kToe;

  const float peak = color.maxCoeff();
  if (peak <= kShoulder) return color;
  const float compressed = 1 - square(1 - kShoulder) / (peak + 1 - 2 * kShoulder);
  const float desaturation = 1 - 1 / (kDesaturation * (peak - compressed) + 1);
  return mix<Rgb>(color * (compressed / peak), Rgb::Constant(compressed), desaturation);
}

}  // namespace

float srgbToLinear(float encoded) {
  return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

float linearToSrgb(float linear) {
  return linear <= 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

Image toneMap(const Image& radiance, double exposure) {
  const auto gain = static_cast<float>(std::exp2(exposure));
  return generateImage(radiance.size(), 3, [&](int i, int j) -> Rgb {
    return applyToneCurve((radiance.getRgb(i, j) * gain).max(0.0F)).unaryExpr(&linearToSrgb);
  });
}

}  // namespace tarn
