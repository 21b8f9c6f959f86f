#include "core/io/image_origin.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <utility>

#include <OpenImageIO/imageio.h>

#include "core/base/limits.h"

namespace tarn {
namespace {

template <class Value>
Value readBeforeEnd(const std::filesystem::path& file, size_t distance) {
  Value value{};
  std::ifstream(file, std::ios::binary)
      .seekg(-static_cast<std::streamoff>(distance), std::ios::end)
      .read(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

/// For a file that does not decode: whether it starts with `magic`, or a file system has zeroed it.
bool isRemnant(const std::filesystem::path& file, std::string_view magic) {
  std::ifstream stream(file, std::ios::binary);
  std::string head(magic.size(), '\0');
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  const auto isZero = [](char byte) { return byte == 0; };
  return magic.starts_with(head) ||
         (std::ranges::all_of(head, isZero) && std::all_of(std::istreambuf_iterator(stream), {}, isZero));
}

ImageOrigin getPngOrigin(const std::filesystem::path& file, const OIIO::ImageSpec& spec) {
  if (spec.get_string_attribute("Software") != "Tarn") return ImageOrigin::Other;
  using ChunkType = std::array<char, 4>;
  const bool isComplete = readBeforeEnd<ChunkType>(file, 8) == ChunkType{'I', 'E', 'N', 'D'};
  return isComplete ? ImageOrigin::Tarn : ImageOrigin::Truncated;
}

ImageOrigin getExrOrigin(const std::filesystem::path& file, const OIIO::ImageSpec& spec) {
  if (spec.find_attribute("tarn:frame") == nullptr || spec.width > kMaxSide) return ImageOrigin::Other;
  const bool hasFrameLayout = spec.get_string_attribute("compression") == "none" && spec.tile_width == 0 &&
                              spec.y == 0 && spec.get_int_attribute("oiio:subimages", 1) == 1;
  if (!hasFrameLayout) return ImageOrigin::Tarn;
  // Newer OpenEXR pads a short last row with zeros. An uncompressed row starts with its index and its length.
  using RowHeader = std::array<int32_t, 2>;
  const auto [rowIndex, rowLength] =
      readBeforeEnd<RowHeader>(file, sizeof(RowHeader) + spec.scanline_bytes());
  const bool isComplete = rowIndex < spec.height && std::cmp_equal(rowLength, spec.scanline_bytes());
  return isComplete ? ImageOrigin::Tarn : ImageOrigin::Truncated;
}

}  // namespace

ImageOrigin getImageOrigin(const std::filesystem::path& file) {
  const bool isPng = file.extension() == ".png";
  if (!isPng && file.extension() != ".exr") return ImageOrigin::Other;
  const auto decoder = OIIO::ImageInput::create(isPng ? "png" : "exr");
  if (OIIO::ImageSpec spec; decoder->open(file.string(), spec)) {
    return isPng ? getPngOrigin(file, spec) : getExrOrigin(file, spec);
  }
  decoder->geterror();  // An unread error is printed at exit.
  return isRemnant(file, isPng ? "\x89PNG" : "v/1\1") ? ImageOrigin::Truncated : ImageOrigin::Other;
}

}  // namespace tarn
