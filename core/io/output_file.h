#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "core/base/interrupt.h"

namespace tarn {

/// What a write to some path reaches, after following symbolic links.
struct OutputTarget {
  explicit OutputTarget(std::filesystem::path outputPath);

  std::filesystem::path path;     ///< Need not exist.
  std::optional<int> descriptor;  ///< Of this process, for a path such as `/dev/stdout`.
  bool isStream = false;          ///< A descriptor, FIFO or character device: writing replaces no data.
};

/// An atomic write: data goes to a hidden temporary file, which `commit` renames to the target. A stream is
/// written directly. Every failure throws `RunError`.
///
/// It does not ask whose file it replaces. Outputs that may exist already are committed by an `OutputGuard`.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] const std::filesystem::path& getPath() const { return path_; }
  /// Empty if the target is a stream.
  [[nodiscard]] const std::filesystem::path& getTemporaryPath() const { return temporaryPath_; }

  void write(std::string_view bytes);
  /// For an encoder that writes the whole file. It is always seekable: a stream's data is spooled.
  [[nodiscard]] std::FILE* getSeekableStream();

  /// Checks that every write succeeded, which image encoders do not report. May be called more than once.
  void close();
  void commit();

  /// Reports `cause` unless the stream has an error of its own.
  [[noreturn]] void throwWriteError(std::string_view cause) const;

 private:
  struct StreamCloser {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };

  void removeTemporaryFile() const;

  std::filesystem::path path_;
  OutputTarget target_;
  std::filesystem::path temporaryPath_;
  InterruptCleanup cleanup_{[this] { removeTemporaryFile(); }};
  std::unique_ptr<std::FILE, StreamCloser> stream_;
  std::unique_ptr<std::FILE, StreamCloser> spool_;
};

/// Removes the temporary files of killed jobs. No other job may be writing to `directory`.
void removeTemporaryFiles(const std::filesystem::path& directory);

/// Creates missing parents too. An empty path is the working directory. Throws `RunError`.
void createDirectories(const std::filesystem::path& directory);

}  // namespace tarn
