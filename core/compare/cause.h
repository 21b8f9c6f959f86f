#pragma once

#include <map>
#include <string>
#include <vector>

namespace tarn {

/// One fault that explains a difference.
struct Cause {
  std::string id;       ///< As docs/comparing.md lists them.
  std::string message;  ///< Describes the fault, with the fitted values.
  std::string fix{};
  std::map<std::string, double> values{};  ///< The fitted values, for scripts.
  std::string evidence{};
};

struct Diagnosis {
  std::vector<Cause> causes;  ///< Most likely first. Empty if the difference is unexplained.
  std::vector<std::string> notes;
};

}  // namespace tarn
