#include "core/io/image_orientation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>

#include "core/base/parallel.h"

namespace tarn {
namespace {

/// Reads the axes of the resolution line, which follows the header's blank line.
int readRadianceOrientation(std::istream& stream) {
  constexpr std::array kScanOrders{"-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
  for (std::string line; std::getline(stream, line) && !line.empty() && line != "\r";) {
  }
  std::string slowAxis;
  std::string fastAxis;
  int scanlineCount = 0;
  stream >> slowAxis >> scanlineCount >> fastAxis;
  return 1 + static_cast<int>(std::ranges::find(kScanOrders, slowAxis + fastAxis) - kScanOrders.begin());
}

/// Returns the orientation in IFD 0 of `exif`, which is a TIFF header and its directories.
std::optional<int> parseExifOrientation(std::string_view exif) {
  constexpr uint32_t kOrientationTag = 0x0112;
  constexpr size_t kEntryBytes = 12;
  if (exif.starts_with("Exif")) exif.remove_prefix(std::min<size_t>(6, exif.size()));
  const auto readInteger = [&](size_t offset, size_t byteCount) {  // Returns 0 past the end.
    uint32_t value = 0;
    for (size_t n = 0; n < byteCount && offset + byteCount <= exif.size(); ++n) {
      value = value << 8 | static_cast<uint8_t>(exif[offset + (exif[0] == 'M' ? n : byteCount - 1 - n)]);
    }
    return value;
  };
  const size_t directory = readInteger(4, 4);
  for (size_t index = 0; index < readInteger(directory, 2); ++index) {
    const size_t entry = directory + 2 + index * kEntryBytes;
    if (readInteger(entry, 2) == kOrientationTag) return readInteger(entry + 8, 2);
  }
  return std::nullopt;
}

/// A PNG chunk is a big-endian length, a type, data and a CRC. A RIFF chunk is a type, a little-endian
/// length, and data padded to an even length.
std::optional<int> readExifChunk(std::istream& stream, bool isPng) {
  constexpr uint32_t kMaxExifBytes = 1 << 20;
  stream.seekg(isPng ? 8 : 12);
  for (std::array<uint32_t, 2> header{};
       stream.read(reinterpret_cast<char*>(header.data()), sizeof header);) {
    const uint32_t length = isPng ? std::byteswap(header[0]) : header[1];
    const std::string_view type(reinterpret_cast<const char*>(&header[isPng ? 1 : 0]), 4);
    if (type == "eXIf" || type == "EXIF") {
      std::string exif(std::min(length, kMaxExifBytes), '\0');
      stream.read(exif.data(), std::ssize(exif));
      return parseExifOrientation(exif);
    }
    stream.seekg(std::streamoff{length} + (isPng ? 4 : length % 2), std::ios::cur);
  }
  return std::nullopt;
}

}  // namespace

std::optional<int> readOrientation(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string magic(4, '\0');
  stream.read(magic.data(), std::ssize(magic)).seekg(0);
  if (magic.starts_with("#?")) return readRadianceOrientation(stream);
  if (magic == "\x89PNG" || magic == "RIFF") return readExifChunk(stream, magic != "RIFF");
  return std::nullopt;
}

Image applyOrientation(Image stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool isTransposed = orientation >= 5;
  const bool isColumnOrderReversed = std::ranges::contains(std::array{2, 3, 7, 8}, orientation);
  const bool isRowOrderReversed = std::ranges::contains(std::array{3, 4, 6, 7}, orientation);
  const Size2 size = stored.size();
  for (int channel = 0; channel < stored.getChannelCount(); ++channel) {
    Grid oriented(isTransposed ? Size2(size.reverse()) : size, Fill::Uninitialized);
    parallelFor(oriented.height(), [&](int y) {
      for (int x = 0; x < oriented.width(); ++x) {
        const auto [column, row] = isTransposed ? std::pair(y, x) : std::pair(x, y);
        oriented(x, y) = stored[channel](isColumnOrderReversed ? size.x() - 1 - column : column,
                                         isRowOrderReversed ? size.y() - 1 - row : row);
      }
    });
    stored[channel] = std::move(oriented);
  }
  return stored;
}

}  // namespace tarn
