#include "core/io/image_orientation.h"
#include "tests/check/files.h"

namespace tarn::test {
namespace {

/// One string for each row of channel 0, with the level 1 as `a`.
std::vector<std::string> spellRows(const Image& image, float levelCount) {
  std::vector<std::string> rows(image.height());
  for (int row = 0; row < image.height(); ++row) {
    for (const float value : image[0].row(row)) {
      rows[row] += static_cast<char>('a' - 1 + std::lround(value * levelCount));
    }
  }
  return rows;
}

TEST(ImageOrientation, EveryExifValueIsApplied) {
  const TemporaryDirectory directory;
  const Image stored =
      makeImage({3, 2}, 3, [](int column, int row, int) { return (1 + column + 3 * row) / 8.0; });
  // From the TIFF 6.0 definitions of where the first stored row and column are shown.
  const std::vector<std::vector<std::string>> expected{
      {"abc", "def"},     {"cba", "fed"},     {"fed", "cba"},     {"def", "abc"},
      {"ad", "be", "cf"}, {"da", "eb", "fc"}, {"fc", "eb", "da"}, {"cf", "be", "ad"}};
  for (const char* format : {"tif", "jpg"}) {
    for (int orientation = 1; orientation <= 8; ++orientation) {
      OIIO::ImageSpec spec = createImageSpec(stored, Storage::Unorm8);
      spec.attribute("Orientation", orientation);
      EXPECT_EQ(spellRows(readDump(writeImageParts(directory / "image", format, stored, {spec})).image, 8),
                expected[orientation - 1])
          << format << " " << orientation;
    }
  }
}

TEST(ImageOrientation, ExifChunkOfWebpOrLatePngIsRead) {
  using namespace std::string_literals;
  TemporaryDirectory directory;
  // Each has one directory entry of 12 bytes: tag 0x0112, one SHORT.
  const std::string littleEndian = "II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0\6\0\0\0"s;
  const std::string bigEndian = "MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\3\0\0"s;
  const std::string webp = "RIFF\0\0\0\0WEBPVP8L\3\0\0\0odd\0EXIF\x16\0\0\0"s + littleEndian;
  const std::string png = "\x89PNG\r\n\x1A\n\0\0\0\1IDATxCRC!\0\0\0\x16"s + "eXIf" + bigEndian;
  EXPECT_EQ(readOrientation(directory.write("image", webp)), 6);
  EXPECT_EQ(readOrientation(directory.write("image", png)), 3);
  EXPECT_EQ(readOrientation(directory.write("image", png.substr(0, 30))), std::nullopt);
}

TEST(ImageOrientation, EveryRadianceScanOrderIsApplied) {
  TemporaryDirectory directory;
  // Y points up. The first axis named is the one that changes more slowly.
  for (const auto& [resolution, scanOrder] : {std::pair("-Y 2 +X 3", "abcdef"),
                                              {"+Y 2 +X 3", "defabc"},
                                              {"-Y 2 -X 3", "cbafed"},
                                              {"+Y 2 -X 3", "fedcba"},
                                              {"+X 3 -Y 2", "adbecf"},
                                              {"+X 3 +Y 2", "daebfc"},
                                              {"-X 3 -Y 2", "cfbead"},
                                              {"-X 3 +Y 2", "fcebda"}}) {
    std::string bytes = std::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{}\n", resolution);
    for (const char letter : std::string_view(scanOrder)) {
      bytes += std::string(3, static_cast<char>(16 * (letter - 'a' + 1))) + '\x80';
    }
    EXPECT_THAT(spellRows(readDump(directory.write("image.hdr", bytes)).image, 16),
                testing::ElementsAre("abc", "def"))
        << resolution;
  }
}

TEST(DdsFile, LuminanceAndAlphaAreTwoChannels) {
  TemporaryDirectory directory;
  for (const uint32_t flags : {0x2'0001, 0x2'0000, 0x41}) {
    const Image image =
        readDump(
            directory.write("image.dds", encodeDds({1, 1}, {flags, 0, 16, 0xFF, 0, 0, 0xFF00}, "\x33\xFF")))
            .image;
    ASSERT_EQ(image.getChannelCount(), 2);
    EXPECT_FLOAT_EQ(image[0](0, 0), 0.2F);
    EXPECT_FLOAT_EQ(image[1](0, 0), 1);
  }
}

}  // namespace
}  // namespace tarn::test
