#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/image.h"
#include "core/base/storage.h"
#include "core/base/tolerance.h"

// Render targets as engines, debuggers and scripts save them.
namespace tarn {

/// The layout of a headerless file. Its rows may be padded to 256 bytes, as in a GPU readback.
struct RawLayout {
  Size2 size = Size2::Ones();
  int channelCount = 1;
  Storage storage = Storage::F32;
};

/// Parses `WIDTHxHEIGHT[xCHANNELS][:TYPE]`, such as `256x128x4:f16`. Throws `InputError`.
RawLayout parseRawLayout(std::string_view text);

struct DumpOptions {
  /// A layer, part or single channel of an EXR. Not needed for a file with only one, unnamed layer.
  std::string layer{};
  std::optional<RawLayout> raw{};
};

struct Dump {
  Image image;  ///< One to four channels, in the order R, G, B, A.
  Storage storage;
  std::string format;   ///< As in "EXR".
  std::string layer{};  ///< The name of the layer that was read.
  std::vector<std::string> notes{};

  /// Radiance channels share an exponent and are unsigned.
  [[nodiscard]] bool isRadiance() const { return format == "Radiance"; }
};

/// Detects the format from the file's content, selects channels by name, and applies neither gamma nor alpha.
/// NaN is preserved. Throws `InputError`.
Dump readDump(const std::filesystem::path& path, const DumpOptions& options = {});

/// Returns the tolerance for a result that was computed in float32, and stored once in the file's format.
Tolerance getDumpTolerance(const Dump& dump);

}  // namespace tarn
