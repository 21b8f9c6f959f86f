#pragma once

#include <filesystem>
#include <string>

namespace tarn {

/// Records `path` as an input of this process, which no `OutputGuard` will replace or remove under any name.
void registerInputFile(const std::filesystem::path& path);
bool isInputFile(const std::filesystem::path& path);

/// Throws `InputError` unless `path` is a readable file, suggesting a similar name from the same directory.
/// Registers `path` as an input.
void requireFile(const std::filesystem::path& path);

/// Calls `requireFile` first.
std::string readTextFile(const std::filesystem::path& path);

/// Returns the digest in hexadecimal, as `sha1sum` prints it.
std::string computeTextSha1(std::string_view text);
std::string computeFileSha1(const std::filesystem::path& path);

}  // namespace tarn
