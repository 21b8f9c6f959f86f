#include "core/base/error.h"

#include <algorithm>
#include <cctype>
#include <format>
#include <numeric>

#include "core/base/text.h"

namespace tarn {
namespace {

/// Returns the case-insensitive edit distance between `a` and `b`. An adjacent transposition counts as one
/// edit.
size_t computeEditDistance(std::string_view a, std::string_view b) {
  const auto isSameLetter = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i])) == std::tolower(static_cast<unsigned char>(b[j]));
  };
  std::vector<size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  std::vector<size_t> previousRow = row;
  std::vector<size_t> secondPreviousRow = row;
  for (size_t i = 0; i < a.size(); ++i) {
    secondPreviousRow.swap(previousRow);
    previousRow.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] =
          std::min({previousRow[j + 1] + 1, row[j] + 1, previousRow[j] + (isSameLetter(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && isSameLetter(i, j - 1) && isSameLetter(i - 1, j)) {
        row[j + 1] = std::min(row[j + 1], secondPreviousRow[j - 1] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string formatSuggestion(std::string_view name, const std::vector<std::string>& choices) {
  constexpr size_t kMaxComparedLength = 64;
  constexpr size_t kMaxListedChoices = 24;
  if (choices.empty()) return "there are none";

  name = name.substr(0, kMaxComparedLength);
  const auto getDistance = [&](const std::string& choice) { return computeEditDistance(name, choice); };
  const std::string& nearest = *std::ranges::min_element(choices, {}, getDistance);
  if (getDistance(nearest) <= (name.size() + 2) / 3 || choices.size() > kMaxListedChoices) {
    return std::format("did you mean \"{}\"?", nearest);
  }
  return std::format("choose from: {}", joinItems(choices, ", "));
}

}  // namespace tarn
