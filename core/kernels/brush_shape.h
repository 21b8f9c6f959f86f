#pragma once

#include <cstdint>

namespace tarn {

enum class BrushShape : uint8_t { Sphere, Cone, Disc, Image };

}  // namespace tarn
