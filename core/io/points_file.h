#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/math.h"

namespace tarn {

/// Parses numbers separated by commas, semicolons or spaces. Returns `nullopt` if there is anything else, or
/// a magnitude above `maxMagnitude`.
std::optional<std::vector<double>> parseNumberList(std::string_view text, double maxMagnitude);

/// Reads one point from each row of a CSV file. A header names the columns `x` and `y`; without one, a row
/// must have exactly two numbers. Blank lines and `#` comments are skipped, and any other row that is not a
/// point throws `InputError`, so that the nth result always belongs to the nth row.
std::vector<Vec2> readPointsFile(const std::filesystem::path& file, double maxMagnitude);

}  // namespace tarn
