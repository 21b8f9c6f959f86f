#pragma once

#include <cstdint>
#include <exception>

#include "cli/arguments.h"

namespace tarn::cli {

enum class ExitCode : uint8_t { Success = 0, Mismatch = 1, BadInput = 2, Failed = 3 };

/// Returns the exit code and message for `error`.
std::pair<ExitCode, std::string> classifyException(const std::exception& error);

// Each command declares its options, parses them, and runs. Errors are thrown.
ExitCode runRender(Arguments& arguments);
ExitCode runSimulate(Arguments& arguments);
ExitCode runGolden(Arguments& arguments);
ExitCode runCompare(Arguments& arguments);
ExitCode runBench(Arguments& arguments);
ExitCode runCheck(Arguments& arguments);
ExitCode runInputs(Arguments& arguments);
ExitCode runLint(Arguments& arguments);
ExitCode runQuery(Arguments& arguments);
ExitCode runFish(Arguments& arguments);
ExitCode runInit(Arguments& arguments);
ExitCode runKeys(Arguments& arguments);
ExitCode runExamples(Arguments& arguments);
ExitCode runCompletion(Arguments& arguments);
ExitCode runManual(Arguments& arguments);

/// Returns each command's usage, from its own option declarations.
std::vector<Usage> collectCommandUsages();

}  // namespace tarn::cli
