#include <filesystem>
#include <format>
#include <print>

#include "cli/commands.h"
#include "core/base/error.h"

namespace tarn::cli {

ExitCode runExamples(Arguments& arguments) {
  if (!arguments.parse(R"sh(It holds scenes/, and golden/ with the reference outputs and ports.

Examples:
  tarn render "$(tarn examples)/scenes/pool.toml"
  tarn golden verify "$(tarn examples)/golden")sh")) {
    return ExitCode::Success;
  }
  std::ignore = arguments.getOperands(0, 0);
  const std::filesystem::path link =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("examples");
  if (!std::filesystem::is_directory(link)) {
    throw RunError(std::format("{} is missing; install Tarn again", link.string()));
  }
  std::print("{}\n", std::filesystem::canonical(link).string());
  return ExitCode::Success;
}

}  // namespace tarn::cli
