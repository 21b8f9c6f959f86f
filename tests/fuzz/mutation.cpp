#include <algorithm>
#include <format>
#include <sstream>

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "tests/fuzz/cases.h"

namespace tarn::fuzz {
namespace {

using namespace std::string_literals;

std::string generateNumber(const nlohmann::json& schema, FuzzRng& rng) {
  const double minimum = schema["minimum"];
  const double maximum = schema["maximum"];
  const double randomMagnitude = std::pow(10, 12 * rng.nextFraction() - 6);
  const std::array choices{minimum,
                           maximum,
                           0.0,
                           1.0,
                           -1.0,
                           1e-30,
                           randomMagnitude,
                           -randomMagnitude,
                           mix(minimum, maximum, rng.nextFraction())};
  const double value = std::clamp(rng.pickElement(choices), minimum, maximum);
  return formatNumber(schema["type"] == "integer" ? std::floor(value) : value);
}

std::string generateEdit(const std::string& bytes, FuzzRng& rng) {
  static const std::array kBytePatterns{
      "\0\0\0\0"s,     "\xff\xff\xff\xff"s, "\xff\xff\xff\x7f"s, "\0\0\0\x80"s,
      "\0\0\x80\x7f"s, "\xff\xff\x7f\x7e"s, "\0\x40"s,           "\x01"s,
      "\xff"s};
  static const std::array kNumbers{"0",          "-1",         "1e38",  "1e-38", "nan", "inf",
                                   "4294967296", "2147483647", "65536", "0,5",   ""};
  static const std::array kSyntaxTokens{"\"", "[", "]", "{", "}",    "\n", "\\", ".",
                                        "=",  "/", "$", "#", "\xc3", "[[", "'''"};
  // Biases `offset` towards the file header.
  size_t offset = rng.nextIndex(rng.nextIndex(2) == 0 ? std::min<size_t>(bytes.size(), 400) : bytes.size());
  size_t length = 0;
  std::string replacement;
  switch (rng.nextIndex(8)) {
    case 0:
      length = rng.nextIndex(3) == 0 ? bytes.size() : 1 + rng.nextIndex(16);
      break;
    case 1:
      replacement = bytes.substr(rng.nextIndex(bytes.size()), 1 + rng.nextIndex(64));
      break;
    case 2:
      replacement = rng.pickElement(kSyntaxTokens);
      break;
    case 3:
      replacement = {static_cast<char>(bytes[offset] ^ (1 << rng.nextIndex(8)))};
      length = 1;
      break;
    case 4:
    case 5:
      replacement = rng.pickElement(kBytePatterns);
      length = replacement.size();
      break;
    default:
      offset = std::min(bytes.find_first_of("0123456789", offset), bytes.size());
      length = std::min(bytes.find_first_not_of("0123456789.", offset), bytes.size()) - offset;
      replacement = rng.pickElement(kNumbers);
  }
  return std::format(
      "{} {} {}", offset, length,
      joinItems(replacement | std::views::transform([](uint8_t byte) { return std::format("{:02x}", byte); }),
                ""));
}

}  // namespace

std::vector<std::filesystem::path> listSortedFiles(const std::filesystem::path& directory,
                                                   std::string_view extension) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.path().string().ends_with(extension)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::string generateValue(const KeyDescription& key, FuzzRng& rng) {
  const auto schema = nlohmann::json::parse(key.schema);
  if (schema.contains("enum")) return rng.pickElement(schema["enum"]).dump();
  if (schema.contains("minimum")) return generateNumber(schema, rng);
  if (schema.value("type", "") == "boolean") return rng.nextIndex(2) == 0 ? "true" : "false";
  if (!schema.contains("minItems")) return "";
  std::vector<std::string> numbers(schema["minItems"].get<size_t>());
  for (std::string& number : numbers) number = generateNumber(schema["items"], rng);
  return std::format("[{}]", joinItems(numbers, ","));
}

std::vector<std::string> generateEdits(const std::string& bytes, FuzzRng& rng) {
  std::vector<std::string> edits(1 + rng.nextIndex(3));
  for (std::string& edit : edits) edit = generateEdit(bytes, rng);
  return edits;
}

std::string applyEdits(std::string bytes, const std::vector<std::string>& edits) {
  for (const std::string& edit : edits) {
    size_t offset = 0;
    size_t length = 0;
    std::string hex;
    std::istringstream(edit) >> offset >> length >> hex;
    std::string replacement;
    for (size_t n = 0; n < hex.size(); n += 2) {
      replacement += static_cast<char>(std::stoi(hex.substr(n, 2), nullptr, 16));
    }
    bytes.replace(std::min(offset, bytes.size()), length, replacement);
  }
  return bytes;
}

}  // namespace tarn::fuzz
