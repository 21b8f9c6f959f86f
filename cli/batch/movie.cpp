#include "cli/batch/movie.h"

#include <format>

#include "core/base/profile.h"
#include "core/base/subprocess.h"
#include "core/base/text.h"
#include "core/io/input_file.h"
#include "core/io/output_file.h"

namespace tarn::cli {
namespace {

/// Players require even dimensions and 4:2:0, and guess the colour matrix unless it is specified.
constexpr std::array kMp4Options{"-vf",
                                 "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
                                 "-colorspace",
                                 "bt709",
                                 "-color_primaries",
                                 "bt709",
                                 "-color_trc",
                                 "iec61966-2-1",
                                 "-crf",
                                 "18",
                                 "-movflags",
                                 "+faststart",
                                 "-f",
                                 "mp4"};

/// Uses a per-frame palette, because a global palette would hold every frame in memory.
constexpr std::array kGifOptions{
    "-vf",
    "scale='min(640,iw)':-1:flags=area,split[a][b];[a]palettegen=stats_mode=single[p];"
    "[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4",
    "-f", "gif"};

double computePlaybackRate(const Job& job) {
  const int frameSpan = job.frames.back() - job.frames.front();
  const double rate =
      job.scene.time.fps * (frameSpan > 0 ? static_cast<double>(job.frames.size() - 1) / frameSpan : 1);
  return std::clamp(rate, 0.01, 1000.0);
}

}  // namespace

void requireFfmpeg() { captureSubprocessOutput({"ffmpeg", "-version"}, ""); }

// No file name is passed to ffmpeg, which interprets `%` and `:` in names.
void writeMovie(OutputFile& output, const Job& job, const std::string& pass) {
  constexpr double kMaxGifFrameRate = 50;  // Browsers slow down faster GIFs.
  const ScopedTimer stopwatch("previews");
  std::vector<std::string> commandLine{"ffmpeg",
                                       "-loglevel",
                                       "error",
                                       "-xerror",
                                       "-y",
                                       "-f",
                                       "image2pipe",
                                       "-c:v",
                                       "png",
                                       "-framerate",
                                       std::format("{:.6f}", computePlaybackRate(job)),
                                       "-i",
                                       "pipe:0"};
  if (output.getPath().extension() == ".gif") {
    if (computePlaybackRate(job) > kMaxGifFrameRate) {
      commandLine.insert(commandLine.end(), {"-r", formatNumber(kMaxGifFrameRate)});
    }
    commandLine.insert(commandLine.end(), kGifOptions.begin(), kGifOptions.end());
  } else {
    commandLine.insert(commandLine.end(), kMp4Options.begin(), kMp4Options.end());
  }
  commandLine.emplace_back("/dev/stdout");  // Seekable, unlike `pipe:1`.

  const auto writeInput = [&](const StdinWriter& writeStdin) {
    for (const int frame : job.frames) {
      if (!writeStdin(readTextFile(job.getFramePath(pass, frame, "png")))) return;
    }
  };
  runSubprocess(commandLine, writeInput, output.getSeekableStream());
}

}  // namespace tarn::cli
