#pragma once

#include "core/base/image.h"

namespace tarn {

/// Renders `heights` as water under a low light, sRGB-encoded and at most 512 pixels per side. `reference`
/// sets the slope scale, so that images of one solver are comparable.
Image renderShadedRelief(const Grid& heights, const Grid& reference);

}  // namespace tarn
