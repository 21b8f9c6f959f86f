#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <concepts>
#include <format>
#include <ranges>
#include <string>
#include <string_view>

namespace tarn {

/// Returns the shortest decimal that parses back to `value`, in fixed notation from 1e-4 up to 1e16.
/// `std::format` would write 100000 as `1e+05`, which TOML rejects for an integer key.
template <std::floating_point Float>
std::string formatNumber(Float value) {
  const Float magnitude = std::abs(value);
  const bool isFixed = magnitude == 0 || (magnitude >= Float(1e-4) && magnitude < Float(1e16));
  const std::chars_format notation = isFixed ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, notation).ptr};
}

/// Formats each element of `items`, with `separator` between consecutive elements.
template <std::ranges::input_range Range>
std::string joinItems(Range&& items, std::string_view separator) {
  std::string text;
  for (std::string_view prefix; const auto& item : std::forward<Range>(items)) {
    text += prefix;
    if constexpr (std::floating_point<std::ranges::range_value_t<Range>>) {
      text += formatNumber(item);
    } else {
      text += std::format("{}", item);
    }
    prefix = separator;
  }
  return text;
}

/// Converts ASCII letters only.
inline std::string toLowercase(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

}  // namespace tarn
