#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/io/frame_files.h"

namespace tarn::cli {

struct SequencePair {
  std::string title;
  FrameFiles expected;
  FrameFiles actual;  ///< Empty if there is no such sequence.
  std::vector<std::string> notes{};
};

/// Returns a pair for every sequence that `expected` names. If that is a directory, its subdirectories are
/// paired with those of `actual` by name. Throws `InputError` if either side has no sequence.
std::vector<SequencePair> pairSequences(const std::filesystem::path& expected,
                                        const std::filesystem::path& actual);

}  // namespace tarn::cli
