
#include <print>

#include "cli/commands.h"
#include "core/base/error.h"
#include "core/compare/calibration.h"
#include "core/io/image_file.h"
#include "core/io/output_file.h"
#include "embedded/pond.toml.h"
#include "verify/port/scaffold.h"

namespace tarn::cli {

ExitCode runInit(Arguments& arguments) {
  arguments.declareOption("port", "", "Write a port file, with an example shader and scene");
  arguments.declareOption("shader", "FILE", "Write a port file for this shader, with its names filled in");
  arguments.declareOption("dumps", "PATTERN",
                          "Write a port file for an engine's frames, as in captures/height.####.exr");
  arguments.declareOption("pass", "NAME",
                          "What the port computes (default: a guess from the shader, or ripple_height)");
  arguments.declareOption("scene", "FILE",
                          "The scene to try the port on (default: a small one, written beside it)");
  if (!arguments.parse("FILE defaults to scene.toml, or port.toml. An existing file is never replaced.\nA "
                       "FILE that ends in .exr gets the calibration image.")) {
    return ExitCode::Success;
  }
  const bool isPort = std::ranges::any_of(std::array{"port", "shader", "dumps", "pass", "scene"},
                                          [&](const char* option) { return arguments.hasOption(option); });
  const std::vector<std::string>& operands = arguments.getOperands(0, 1);
  std::filesystem::path file = operands.empty() ? "" : operands[0];
  if (!file.has_filename() || std::filesystem::is_directory(file)) {
    file /= isPort ? "port.toml" : "scene.toml";
  }

  std::FILE* const log = OutputTarget(file).descriptor ? stderr : stdout;

  const auto getOption = [&](const char* option) { return arguments.getLastValue(option).value_or(""); };
  std::map<std::filesystem::path, std::string> files{{file, kStarterScene}};
  if (isPort) {
    files = port::generateScaffoldFiles(
        file, {getOption("pass"), getOption("scene"), getOption("shader"), getOption("dumps")});
  }
  for (const auto& [path, text] : files) {
    if (std::filesystem::exists(path) && !OutputTarget(path).isStream) {
      throw InputError(path.string() + " exists already; choose another name");
    }
  }
  createDirectories(file.parent_path());
  if (!isPort && (file.extension() == ".exr" || file.extension() == ".EXR")) {
    OutputFile output(file);
    writeExr(output, createCalibrationImage());
    output.commit();
    std::print(log, "wrote {}; load it in an engine, export it again, and give both to tarn compare\n",
               file.string());
    return ExitCode::Success;
  }
  for (const auto& [path, text] : files) {
    OutputFile output(path);
    output.write(text);
    output.commit();
    if (path != file) std::print(log, "wrote {}\n", path.string());
  }
  std::print(log, "wrote {}; {}\n", file.string(),
             isPort ? "try it with tarn check" : "see it with tarn render");
  return ExitCode::Success;
}

}  // namespace tarn::cli
