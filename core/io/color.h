#pragma once

#include "core/base/image.h"

namespace tarn {

float srgbToLinear(float encoded);
float linearToSrgb(float linear);

/// Converts linear radiance to sRGB-encoded values in [0, 1], after `exposure` stops of gain. Mid-tones keep
/// their colour; highlights roll off and desaturate to white.
Image toneMap(const Image& radiance, double exposure);

}  // namespace tarn
