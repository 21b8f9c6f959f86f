#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/image.h"

namespace tarn {

/// How a pass's values are mapped to colours.
enum class DisplayMode : uint8_t {
  Signed,     ///< Centred on zero, scaled to the largest value.
  Magnitude,  ///< From zero to the largest value.
  Distance,   ///< Logarithmic `Magnitude`, as the far plane would leave the rest black.
  Fraction,   ///< From 0 to 1.
  Direction,  ///< Unit vectors, as in a normal map.
  Color,      ///< Linear reflectance.
  Radiance,   ///< Tone-mapped, with no label.
};

/// Returns an sRGB-encoded visualisation of a data pass, enlarged if small, above a caption with its scale.
Image renderLabelledPreview(const Image& pass, DisplayMode displayMode, std::string_view title);

struct SheetCell {
  Image image;
  std::string label;  ///< One line, or two.
};

/// Resizes `image` by an integer factor, to about `targetSize` texels along its longer side.
Image resizeByIntegerFactor(const Image& image, int targetSize);

/// Lays out `cells` in `columnCount` columns, with one shared scale. For `DisplayMode::Radiance`, cells must
/// already be tone-mapped.
Image renderContactSheet(const std::vector<SheetCell>& cells, int columnCount, DisplayMode displayMode,
                         const std::string& title);

}  // namespace tarn
