#pragma once

#include "core/scene/lighting.h"

namespace tarn {

/// Bakes a panorama of the sky for `sunDirection`, without the sun's disc, over a hazy ground.
Texture bakeDaylight(const SkySettings& sky, const Vec3& sunDirection);

}  // namespace tarn
