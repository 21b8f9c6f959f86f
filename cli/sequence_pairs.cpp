#include "cli/sequence_pairs.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "core/base/text.h"

namespace tarn::cli {
namespace {

namespace fs = std::filesystem;
using NamedSequences = std::map<std::string, FrameFiles>;
/// By directory, relative to the operand. Only directories that have images are present.
using SequenceTree = std::map<fs::path, NamedSequences>;

fs::path appendSubdirectory(const fs::path& operand, const fs::path& subdirectory) {
  return subdirectory.empty() ? operand : operand / subdirectory;
}

/// Skips hidden directories, `excludedDirectory`, and any link back to an ancestor.
SequenceTree scanDirectoryTree(const fs::path& root, const fs::path& excludedDirectory) {
  SequenceTree tree;
  std::vector<std::pair<fs::path, std::vector<fs::path>>> pending{{"", {excludedDirectory}}};
  while (!pending.empty()) {
    auto [relativePath, excluded] = std::move(pending.back());
    pending.pop_back();
    const fs::path directory = appendSubdirectory(root, relativePath);
    if (NamedSequences sequences = listSequences(directory); !sequences.empty()) {
      tree[relativePath] = std::move(sequences);
    }
    excluded.push_back(fs::canonical(directory));
    for (const auto& entry : fs::directory_iterator(directory)) {
      const fs::path name = entry.path().filename();
      if (entry.is_directory() && !name.string().starts_with('.') &&
          !std::ranges::contains(excluded, fs::canonical(entry))) {
        pending.emplace_back(relativePath / name, excluded);
      }
    }
  }
  return tree;
}

/// The other operand may lie inside this one, and is not part of it.
SequenceTree findSequenceTree(const fs::path& operand, const fs::path& otherOperand, bool isRecursive) {
  SequenceTree tree;
  if (isRecursive && fs::is_directory(operand)) {
    const fs::path other = fs::weakly_canonical(otherOperand);
    tree = scanDirectoryTree(operand, fs::is_directory(other) ? other : other.parent_path());
  }
  if (tree.empty()) tree[""] = findSequences(operand);
  return tree;
}

}  // namespace

std::vector<SequencePair> pairSequences(const fs::path& expected, const fs::path& actual) {
  const SequenceTree expectedTree = findSequenceTree(expected, actual, /*isRecursive=*/true);
  SequenceTree actualTree = findSequenceTree(actual, expected, fs::is_directory(expected));
  const size_t topLevelCount = actualTree[""].size();

  std::vector<SequencePair> pairs;
  for (const auto& [subdirectory, expectedSequences] : expectedTree) {
    NamedSequences& actualSequences = actualTree[subdirectory];
    const std::string title = std::format("{} against {}", appendSubdirectory(actual, subdirectory).string(),
                                          appendSubdirectory(expected, subdirectory).string());
    if (expectedSequences.size() == 1 && actualSequences.size() == 1) {  // Their names need not agree.
      pairs.push_back({title, expectedSequences.begin()->second, actualSequences.begin()->second});
      actualSequences.clear();
      continue;
    }
    for (const auto& [name, files] : expectedSequences) {
      pairs.push_back({std::format("{} in {}", name, title), files, actualSequences[name]});
      actualSequences.erase(name);
    }
  }
  if (expectedTree.size() == 1 && expectedTree.contains("") && topLevelCount > 0 &&
      std::ranges::all_of(pairs, &FrameFiles::empty, &SequencePair::actual)) {
    findFrames(pairs.size() > 1 ? expected : actual);  // It throws, and lists the sequences to choose from.
  }

  std::vector<std::string> unpairedNames;
  for (const auto& [subdirectory, sequences] : actualTree) {
    for (const std::string& name : std::views::keys(sequences)) unpairedNames.push_back(subdirectory / name);
  }
  if (!unpairedNames.empty()) {
    pairs.back().notes.push_back(std::format("not compared, as only {} has them: {:.300}", actual.string(),
                                             joinItems(unpairedNames, ", ")));
  }
  return pairs;
}

}  // namespace tarn::cli
