#pragma once

#include <functional>

#include "core/compare/remap.h"
#include "core/compare/verdict.h"
#include "core/io/dump_file.h"
#include "core/io/frame_files.h"

namespace tarn {

enum class Metric : uint8_t { Value, Angle, Flip };

/// The user's options for a comparison of files.
struct CompareSettings {
  Metric metric = Metric::Value;
  /// If `hasLimit`, its terms replace those derived from the files' formats. Its allowances always apply.
  Tolerance userTolerance{};
  bool hasLimit = false;
  DumpOptions readOptions{};
  Remap remap{};                    ///< Applies to the actual images.
  std::optional<int> firstFrame{};  ///< Number of the actual file paired with the first expected file.
  std::vector<int> frames{};        ///< Empty selects every frame of either sequence.
  bool keepImages = false;
  /// Called with the fraction of the frames that are done. It may throw to cancel the job.
  std::function<void(double)> onProgress = [](double) {};
};

/// Compares the sequences, with one pair of images in memory at a time, and diagnoses a mismatch. Throws
/// `InputError` for a file that cannot be read.
Verdict compareFiles(std::string title, const FrameFiles& expected, const FrameFiles& actual,
                     const CompareSettings& settings);

}  // namespace tarn
