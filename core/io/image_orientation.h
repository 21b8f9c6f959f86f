#pragma once

#include <filesystem>
#include <optional>

#include "core/base/image.h"

// An orientation is the TIFF and Exif tag, from 1 to 8.
namespace tarn {

/// Returns the orientation that a Radiance, PNG or WebP file states, or `nullopt` if it states none or has
/// another format. OpenImageIO exchanges 6 and 8 for Radiance, and misses some Exif chunks of the other two.
std::optional<int> readOrientation(const std::filesystem::path& file);

/// Returns `stored` as a viewer shows it.
Image applyOrientation(Image stored, int orientation);

}  // namespace tarn
