#pragma once

#include <span>
#include <string>

#include "core/compare/verdict.h"

namespace tarn {

/// Returns a summary of a few lines, for a terminal.
std::string formatTextReport(const Verdict& verdict);

std::string formatJsonReport(std::span<const Verdict> verdicts);

/// Returns XML with a test suite per verdict, and a test case per comparison.
std::string formatJunitReport(std::span<const Verdict> verdicts);

/// Returns one HTML page, with the frames that the comparisons retained.
std::string formatHtmlReport(std::span<const Verdict> verdicts);

}  // namespace tarn
