#include <cstdlib>
#include <format>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/compare/frame_difference.h"
#include "core/io/image_file.h"
#include "core/kernels/isa.h"
#include "tests/bench/side_by_side.h"
#include "tests/support/output_files.h"
#include "tests/support/temporary_directory.h"

namespace tarn::bench {
namespace {

const Size2 kFullHd(1920, 1080);

/// Returns gradients with low-amplitude noise, similar to a rendered image.
Image createNoisyImage(int seed) {
  return generateImage(kFullHd, 3, [=](int i, int j) -> Rgb {
    const Rgb gradient = Eigen::Array3d(i / 2100.0, j / 1200.0, 0.3).cast<float>();
    return gradient + 0.05F * static_cast<float>(hashToUniform(seed, i, j));
  });
}

/// Times complete commands, including start-up, on matching sequences. idiff compares one pair per process,
/// so one process runs on each core.
void compareSequences(benchmark::State& state, const char* extension, const char* options) {
  constexpr int kFrames = 100;
  const test::TemporaryDirectory directory;
  const auto makeCommand = [&](const std::string& commandLine) {
    return [&state, text = std::format("cd '{}' && {} >/dev/null", directory.path().string(), commandLine)] {
      // NOLINTNEXTLINE(bugprone-command-processor): the test composes this command itself.
      if (std::system(text.c_str()) != 0) state.SkipWithError(text.c_str());
    };
  };
  writeExr(directory / "picture.exr", createNoisyImage(0));
  for (const char* prefix : {"a", "b"}) {
    makeCommand(std::format(
        "oiiotool picture.exr {2} -o {0}.1.{1} && for n in $(seq 2 {3}); do ln {0}.1.{1} {0}.$n.{1}; done",
        prefix, extension, options, kFrames))();
  }
  benchmarkAgainstPeers(
      state, 1e9 * kFrames,
      makeCommand(std::format("'{0}' compare -q 'a.#.{1}' 'b.#.{1}'", TARN_PROGRAM, extension)),
      {{"idiff", makeCommand(std::format("seq {0} | xargs -P $(nproc) -I N idiff a.N.{1} b.N.{1}", kFrames,
                                         extension))}});
}
BENCHMARK_CAPTURE(compareSequences, float_exr, "exr", "--compression none")
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(compareSequences, half_zip_exr, "exr", "-d half --compression zip")
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(compareSequences, png, "png", "-d uint8")
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

/// Times FLIP on one 1080p pair in memory. Argument 0 enables HDR; argument 1 enables SIMD.
void flipOfPictures(benchmark::State& state) {
  const Image reference = createNoisyImage(0);
  const Image test = createNoisyImage(1);
  const Tolerance tolerance{.flip = FlipTolerance{.isHdr = state.range(0) != 0,
                                                  .isa = state.range(1) != 0 ? getBestIsa().name : "scalar"}};
  while (state.KeepRunning()) benchmark::DoNotOptimize(compareFrame(reference, test, tolerance));
}
BENCHMARK(flipOfPictures)
    ->ArgsProduct({{0, 1}, {0, 1}})
    ->ArgNames({"hdr", "vectors"})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tarn::bench
