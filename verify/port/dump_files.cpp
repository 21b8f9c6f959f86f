#include "verify/port/dump_files.h"

#include <format>
#include <numeric>
#include <ranges>

#include "core/base/error.h"
#include "core/base/limits.h"

namespace tarn::port {

FrameFiles findDumpFiles(const Port& port, const DumpSeries& series) {
  if (!series.buffers.empty()) {
    FrameFiles names;
    for (const auto& [frame, buffer] : series.buffers) {
      names[frame] = std::format("the buffer of frame {}", frame);
    }
    return names;
  }
  FrameFiles numberedFiles;
  try {
    numberedFiles = findFrames(series.pattern);
  } catch (const InputError& error) {
    throw InputError(std::format("{}: its dumps cannot be read: {}", port.file.string(), error.what()));
  }
  if (numberedFiles.size() == 1 && port.frames.size() == 1 && numberedFiles.begin()->first == 0) {
    return {{port.frames[0], numberedFiles.begin()->second}};
  }
  FrameFiles files;
  for (const auto& [number, file] : numberedFiles) {
    if (number >= port.firstFrame - 1) files[number - (port.firstFrame - 1)] = file;
  }
  if (files.empty() || (port.frames.empty() && files.begin()->first > port.scene.time.frames)) {
    throw InputError(std::format(
        "{}: the dumps are numbered from {} to {}, and the scene's frames from {} to {}; if the "
        "first is frame 1, set first_frame = {}",
        port.file.string(), numberedFiles.begin()->first, numberedFiles.rbegin()->first, port.firstFrame,
        port.firstFrame - 1 + port.scene.time.frames, numberedFiles.begin()->first));
  }
  return files;
}

std::vector<int> listRequiredFrames(const FrameFiles& files, int lastFrame) {
  const int firstDump = files.begin()->first;
  const int lastDump = files.rbegin()->first;
  // Any two frames are evenly spaced, so two dumps imply a stride only as the halves of the scene.
  const bool hasStride =
      files.size() > 2 || (files.size() == 2 && 2 * firstDump == lastDump && lastDump == lastFrame);
  int stride = hasStride ? 0 : 1;
  for (const int frame : std::views::keys(files)) stride = std::gcd(stride, frame - firstDump);
  if (lastDump > kMaxFrames) {
    throw InputError(std::format("{}: frame {} is over the limit of {}", files.rbegin()->second.string(),
                                 lastDump, kMaxFrames));
  }
  std::vector<int> frames;
  const int firstFrame = firstDump == 0 ? 0 : (firstDump - 1) % stride + 1;
  for (int frame = firstFrame; frame <= std::max(lastFrame, lastDump); frame += stride) {
    frames.push_back(frame);
  }
  return frames;
}

}  // namespace tarn::port
