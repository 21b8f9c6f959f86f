#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "core/base/alpha_texture.h"
#include "core/base/grid_domain.h"
#include "core/io/output_file.h"

namespace tarn {

/// `Data` is read unchanged. `Color` is linearised: integer formats are assumed to be sRGB.
enum class ImageContent : uint8_t { Data, Color };

/// Reads channels R, G and B, or else only the first. Throws `InputError`, also for NaN or infinity if
/// `finiteOnly` is set.
Image readImage(const std::filesystem::path& path, ImageContent content, bool finiteOnly = true);

/// Reads colour and alpha. An image without alpha is fully opaque.
AlphaTexture readAlphaTexture(const std::filesystem::path& path);

/// The time and world-space domain of a pass, for the header of its file.
struct ImageMetadata {
  int frame = 0;
  int64_t step = 0;
  double time = 0;
  std::optional<GridDomain> domain;
};

enum class Compression : uint8_t { None, Zip };

/// Writes float32, as R or R, G, B. The output is deterministic.
void writeExr(OutputFile& output, const Image& image, const ImageMetadata& metadata = {},
              Compression compression = Compression::None);

/// Writes 8 bits per channel, from sRGB-encoded values in [0, 1].
void writePng(OutputFile& output, const Image& image);
/// Returns the bytes that `writePng` would write.
std::vector<unsigned char> encodePng(const Image& image);

}  // namespace tarn
