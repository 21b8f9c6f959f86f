#include "core/compare/remap.h"

#include <format>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace tarn {
namespace {

struct ChannelSource {
  int channel;
  double sign;
};

std::vector<ChannelSource> parseChannels(const std::string& text, int channelCount) {
  const auto throwError = [&](std::string_view reason) {
    throw InputError(std::format("channels \"{}\": {}", text, reason));
  };
  std::vector<ChannelSource> sources;
  double sign = 1;
  for (const char character : text) {
    const size_t index = std::string_view("rgbaxyzwRGBAXYZW").find(character);
    if (index != std::string_view::npos) {
      sources.push_back({static_cast<int>(index % 4), std::exchange(sign, 1)});
      if (sources.back().channel >= channelCount) {
        throwError(std::format("the image has no {}, as it has {} in all", character, channelCount));
      }
    } else if (character == '-' && sign > 0) {
      sign = -1;
    } else if (character != ',' && character != ' ') {
      throwError("use the letters of rgba or xyzw, each with a minus sign or not, as in bgr or x,-z,y");
    }
  }
  if (sources.empty() || sources.size() > 4 || sign < 0) throwError("name from one to four");
  return sources;
}

}  // namespace

Image Remap::undoOnImage(Image image) const {
  if (!flipX && !flipY && !transpose && channels.empty() && gain == 1 && bias == 0) return image;
  const std::vector<ChannelSource> sources = parseChannels(
      channels.empty() ? std::string("rgba", image.getChannelCount()) : channels, image.getChannelCount());
  Image result(transpose ? Size2(image.size().reverse()) : image.size(), static_cast<int>(sources.size()));
  parallelFor(image.height(), [&](int j) {
    const int y = flipY ? image.height() - 1 - j : j;
    for (int c = 0; c < result.getChannelCount(); ++c) {
      for (int i = 0; i < image.width(); ++i) {
        const int x = flipX ? image.width() - 1 - i : i;
        (transpose ? result[c](y, x) : result[c](x, y)) =
            static_cast<float>(sources[c].sign * (image[sources[c].channel](i, j) - bias) / gain);
      }
    }
  });
  return result;
}

Tolerance Remap::undoOnTolerance(const Tolerance& stored) const {
  if (gain == 1 && bias == 0) return stored;
  Tolerance tolerance = stored.convertUlpsToTerms();
  tolerance.absolute =
      (tolerance.absolute + (tolerance.relative + tolerance.relativeToMaxChannel) * std::abs(bias)) /
      std::abs(gain);
  return tolerance;
}

}  // namespace tarn
