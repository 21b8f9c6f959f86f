#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tarn {

/// Invalid user input: a scene, a file it references, or the command line.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The input was valid but the job failed, for example on a full disk.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns the suffix of an error message about an unknown `name`: `did you mean "damping"?`, or else a list
/// of `choices`.
std::string formatSuggestion(std::string_view name, const std::vector<std::string>& choices);

}  // namespace tarn
