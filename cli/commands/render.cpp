#include "cli/batch/sequence.h"

namespace tarn::cli {

ExitCode runRender(Arguments& arguments) {
  declareSequenceOptions(arguments, "beauty");
  arguments.declareOption("denoise", "", "Pass beauty through Open Image Denoise");
  if (!arguments.parse(
          formatNameList("Passes through the camera", getCameraPassNames()) +
          formatNameList("Exact passes", getPassNamesByKind({PassKind::Simulated, PassKind::Asset})) + R"(
Examples:
  tarn render scenes/pool.toml
  tarn render pond.toml --frames 12 --set render.samples=512 --format exr,png
  tarn render pond.toml --sweep ripple.damping=0.9,0.97,0.99 --frames 60
  tarn render shots/*.toml --resume --preview mp4)")) {
    return ExitCode::Success;
  }
  return writeSequences(arguments, [](const Scene&) { return std::vector<std::string>{"beauty"}; });
}

}  // namespace tarn::cli
