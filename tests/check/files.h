#pragma once

#include <format>

#include <OpenImageIO/imageio.h>

#include "core/io/dump_file.h"
#include "tests/support/helpers.h"

// Encoders for the file formats that other programs write.
namespace tarn::test {

template <class T>
std::string serializeValues(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Returns an image whose values encode their position and channel. Each is a multiple of 1/256, exact in
/// float16.
inline Image createIndexedImage(int channelCount, const Size2& size = {5, 3}) {
  return makeImage(size, channelCount, [](int i, int j, int c) { return (1 + i + 8 * j + 64 * c) / 256.0; });
}

inline std::vector<float> interleaveChannels(const Image& image) {
  std::vector<float> values;
  for (int n = 0; n < image.size().prod(); ++n) {
    for (int c = 0; c < image.getChannelCount(); ++c) {
      values.push_back(image[c](n % image.width(), n / image.width()));
    }
  }
  return values;
}

inline OIIO::TypeDesc getOiioType(Storage storage) {
  constexpr std::array kTypes{OIIO::TypeDesc::FLOAT, OIIO::TypeDesc::HALF,   OIIO::TypeDesc::HALF,
                              OIIO::TypeDesc::UINT8, OIIO::TypeDesc::UINT16, OIIO::TypeDesc::DOUBLE};
  return kTypes[static_cast<size_t>(storage)];
}

inline std::string encodeTexels(const Image& image, Storage storage) {
  const std::vector<float> values = interleaveChannels(image);
  std::string bytes(values.size() * getTexelBytes(storage), '\0');
  OIIO::convert_pixel_values(OIIO::TypeFloat, values.data(), getOiioType(storage), bytes.data(),
                             static_cast<int>(values.size()));
  return bytes;
}

inline OIIO::ImageSpec createImageSpec(const Image& image, Storage storage,
                                       const std::vector<std::string>& channelNames = {}) {
  OIIO::ImageSpec spec(image.width(), image.height(), image.getChannelCount(), getOiioType(storage));
  spec.attribute("oiio:UnassociatedAlpha", 1);
  if (!channelNames.empty()) spec.channelnames = channelNames;
  return spec;
}

/// Writes one part for each spec in `parts`. Part n holds `image` + n.
inline std::filesystem::path writeImageParts(const std::filesystem::path& path, const char* format,
                                             const Image& image, const std::vector<OIIO::ImageSpec>& parts) {
  const auto encoder = OIIO::ImageOutput::create(format);
  bool isWritten = parts.size() > 1
                       ? encoder->open(path.string(), static_cast<int>(parts.size()), parts.data())
                       : encoder->open(path.string(), parts[0]);
  for (size_t n = 0; n < parts.size(); ++n) {
    std::vector<float> values = interleaveChannels(image);
    for (float& value : values) value += static_cast<float>(n);
    isWritten = isWritten &&
                (n == 0 || encoder->open(path.string(), parts[n], OIIO::ImageOutput::AppendSubimage)) &&
                encoder->write_image(OIIO::TypeFloat, values.data());
  }
  EXPECT_TRUE(isWritten && encoder->close()) << encoder->geterror();
  return path;
}

/// Writes `image` in the format given by the extension of `path`.
inline void writeImageWithStorage(Storage storage, const std::filesystem::path& path, const Image& image) {
  writeImageParts(path, path.c_str(), image, {createImageSpec(image, storage)});
}

inline std::string encodeNpy(const std::string& type, const std::string& shape, const std::string& data,
                             bool isFortran = false) {
  const std::string header =
      std::format("{:<117}\n", std::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", type,
                                           isFortran ? "True" : "False", shape));
  return std::string("\x93NUMPY\1\0\x76\0", 10) + header + data;
}

/// `format` is the pixel format's flags, code, bit count and masks. With `dxgi`, the header is extended.
inline std::string encodeDds(const Size2& size, std::vector<uint32_t> format, const std::string& data,
                             uint32_t dxgi = 0) {
  std::vector<uint32_t> words{0x2053'4444, 124, 0x100F, static_cast<uint32_t>(size.y()),
                              static_cast<uint32_t>(size.x())};
  words.resize(19);
  words.push_back(32);
  if (dxgi != 0) format = {4, 0x3031'5844};
  words.insert(words.end(), format.begin(), format.end());
  words.resize(32);
  if (dxgi != 0) words.insert(words.end(), {dxgi, 3, 0, 1, 0});
  return serializeValues(words) + data;
}

}  // namespace tarn::test
