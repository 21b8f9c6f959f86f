#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace tarn {

/// A sequence's files, by frame number: the last run of digits in a name, or 0 if it has none.
using FrameFiles = std::map<int, std::filesystem::path>;

/// Returns the name under which Tarn writes a frame, such as `beauty.0012.png`.
std::string formatFrameName(std::string_view pass, int frame, std::string_view extension);

/// Returns the sequences that `pattern` matches, keyed by name without extension, such as `height.#`.
/// `pattern` is a file, a directory, or a pattern with `####`, `%04d` or `*`.
std::map<std::string, FrameFiles> listSequences(const std::filesystem::path& pattern);

/// Calls `listSequences`, and throws `InputError` if no sequence matches.
std::map<std::string, FrameFiles> findSequences(const std::filesystem::path& pattern);

/// Calls `findSequences`, and throws `InputError` unless exactly one sequence matches.
FrameFiles findFrames(const std::filesystem::path& pattern);

}  // namespace tarn
