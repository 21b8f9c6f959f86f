#pragma once

#include "core/io/image_file.h"

// Test fixtures are written straight to a path, with no `OutputGuard`.
namespace tarn {

inline void writeTextFile(const std::filesystem::path& path, std::string_view text) {
  OutputFile output(path);
  output.write(text);
  output.commit();
}

inline void writeExr(const std::filesystem::path& path, const Image& image,
                     const ImageMetadata& provenance = {}, Compression compression = Compression::None) {
  OutputFile output(path);
  writeExr(output, image, provenance, compression);
  output.commit();
}

inline void writePng(const std::filesystem::path& path, const Image& image) {
  OutputFile output(path);
  writePng(output, image);
  output.commit();
}

}  // namespace tarn
