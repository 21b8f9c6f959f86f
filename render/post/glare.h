#pragma once

#include "core/base/image.h"
#include "core/scene/view.h"

namespace tarn {

/// Returns linear `radiance` with bloom and streaks. As in a real lens there is no threshold: every pixel
/// scatters the same fraction, which is visible only around very bright pixels. Image borders are mirrored,
/// so energy is conserved.
Image applyGlare(const Image& radiance, const GlareSettings& glare);

}  // namespace tarn
