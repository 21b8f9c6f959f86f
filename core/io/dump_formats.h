#pragma once

#include <fstream>

#include "core/io/dump_file.h"

// The format-specific readers that `readDump` calls.
namespace tarn {

/// An open input file. Its error messages include the path.
class DumpSource {
 public:
  explicit DumpSource(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& getPath() const { return path_; }
  [[nodiscard]] uint64_t getFileSize() const { return fileSize_; }

  /// Throws `InputError` if the file ends before `offset` + `byteCount`.
  std::string readBytes(uint64_t offset, uint64_t byteCount);

  [[noreturn]] void throwInputError(std::string_view cause) const;
  /// Throws `InputError` if the image exceeds the size limits or the available memory.
  void validateShape(int64_t width, int64_t height, int64_t channelCount) const;

 private:
  std::filesystem::path path_;
  std::ifstream stream_;
  uint64_t fileSize_;
};

/// Uncompressed texels in a file. Strides and offsets are in bytes.
struct TexelBlock {
  Size2 size;
  Storage storage;
  uint64_t startOffset;
  int64_t texelStride;
  int64_t rowStride;
  std::vector<int64_t> channelOffsets;
  bool isBigEndian = false;

  /// Returns a block with no padding, and channels in order.
  static TexelBlock createPacked(const RawLayout& layout, uint64_t startOffset);

  /// Returns the number of bytes from `startOffset` to the end of the last value.
  [[nodiscard]] uint64_t getByteCount() const;
  [[nodiscard]] Image read(DumpSource& source) const {
    return decode(source.readBytes(startOffset, getByteCount()));
  }
  /// `bytes` begins at `startOffset`.
  [[nodiscard]] Image decode(std::string_view bytes) const;
};

Dump readDds(DumpSource& source);
Dump readNpy(DumpSource& source);
Dump readPfm(DumpSource& source);
/// Returns `nullopt` if the file's size does not match `layout`.
std::optional<Dump> readRaw(DumpSource& source, const RawLayout& layout);
/// Uses OpenImageIO's reader for `extension`. `format` is the format's name in messages.
Dump readEncoded(const DumpSource& source, const std::string& extension, std::string format,
                 const std::string& layer);

}  // namespace tarn
