#pragma once

#include <string>

#include "core/base/image.h"
#include "core/base/tolerance.h"

namespace tarn {

/// A transform that the user declares between the expected images and their own.
struct Remap {
  bool flipX = false;
  bool flipY = false;
  bool transpose = false;  ///< Undone after the flips.
  /// The source of each expected channel, with its sign: `g`, `bgr` or `x,-z,y`. Empty keeps all channels.
  std::string channels{};
  double gain = 1;  ///< The image holds gain · value + bias.
  double bias = 0;

  /// Throws `InputError` if `channels` is malformed, or names a channel that `image` lacks.
  [[nodiscard]] Image undoOnImage(Image image) const;
  /// Converts a tolerance on the stored values to a tolerance on the decoded values.
  [[nodiscard]] Tolerance undoOnTolerance(const Tolerance& stored) const;
};

}  // namespace tarn
