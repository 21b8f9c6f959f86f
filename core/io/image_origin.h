#pragma once

#include <cstdint>
#include <filesystem>

namespace tarn {

enum class ImageOrigin : uint8_t {
  Tarn,       ///< It has Tarn's header. Its pixels may have been edited.
  Truncated,  ///< It starts as one of Tarn's frames does and ends early, or it holds only zero bytes.
  Other,
};

/// Reads only the header and the end of an EXR or PNG file. Any other format is `Other`.
ImageOrigin getImageOrigin(const std::filesystem::path& file);

}  // namespace tarn
