#pragma once

#include "cli/commands.h"
#include "cli/job.h"

// Image sequence generation, shared by `render` and `simulate`.
namespace tarn::cli {

void declareSequenceOptions(Arguments& arguments, std::string_view defaultPasses);

/// Validates every scene before writing any file, and continues after a scene fails. `getDefaultPasses`
/// applies when `--passes` is absent.
ExitCode writeSequences(const Arguments& arguments,
                        std::vector<std::string> (*getDefaultPasses)(const Scene&));

/// Returns help text: `title`, then `names`, line-wrapped.
std::string formatNameList(std::string_view title, const std::vector<std::string>& names);

}  // namespace tarn::cli
