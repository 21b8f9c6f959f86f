#include "cli/arguments.h"

#include <algorithm>
#include <cstdint>  // cxxopts 3.1 uses it without including it.
#include <format>
#include <print>
#include <sstream>

#define CXXOPTS_NO_REGEX  // Its regular expressions overflow the stack on a long argument.
#include <cxxopts.hpp>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/input_file.h"

namespace tarn::cli {

Arguments::Arguments(std::vector<std::string> tokens, std::string_view operands, std::string_view summary)
    : tokens_(std::move(tokens)), operandSyntax_(operands), summary_(summary) {}

void Arguments::declareOption(std::string names, std::string placeholder, std::string help) {
  options_.push_back({std::move(names), std::move(placeholder), std::move(help)});
}

void Arguments::declareReport(std::string name, std::string placeholder, std::string help,
                              std::string_view signature) {
  options_.push_back({std::move(name), std::move(placeholder), std::move(help), signature});
}

void Arguments::writeReport(const std::string& name,
                            const std::function<void(OutputFile&)>& writeContents) const {
  for (const auto& [option, report] : reports_) {
    if (option == name) report.write(writeContents);
  }
}

void Arguments::addReport(const Option& option, const std::string& value) {
  std::filesystem::path path = value;
  if (option.placeholder == "DIR") {
    if (std::error_code error; value.empty() || std::filesystem::is_regular_file(path, error)) {
      throw InputError(
          std::format("--{} takes a directory, and \"{}\" is not one", option.getLongName(), value));
    }
    path /= "index.html";
  }
  ReportFile report(path, option.reportSignature);
  for (const auto& [otherOption, other] : reports_) {
    if (otherOption != option.getLongName() && !OutputTarget(path).isStream &&
        weakly_canonical(absolute(other.getPath())) == weakly_canonical(absolute(report.getPath()))) {
      throw InputError(
          std::format("--{} and --{} both name {}", otherOption, option.getLongName(), path.string()));
    }
  }
  report.removePrevious();
  reports_.emplace(option.getLongName(), std::move(report));
}

// Scans `tokens_` directly, because it must also work on a command line that fails to parse.
void Arguments::prepareReports() {
  std::vector<std::pair<const Option*, std::string>> reportValues;
  std::vector<std::string> inputTokens;  // Any other argument may name an input that is not read yet.
  bool hasOptionsEnded = false;
  for (size_t index = 1; index < tokens_.size(); ++index) {
    const std::string& token = tokens_[index];
    if (!hasOptionsEnded && (token == "--help" || token == "-h")) return;
    hasOptionsEnded = hasOptionsEnded || token == "--";
    const size_t equalsIndex = token.find('=');
    const auto option = std::ranges::find_if(options_, [&](const Option& candidate) {
      return !candidate.reportSignature.empty() &&
             token.substr(0, equalsIndex) == "--" + candidate.getLongName();
    });
    if (option == options_.end() || hasOptionsEnded) {
      inputTokens.push_back(token.starts_with("--") ? token.substr(equalsIndex + 1) : token);
    } else if (equalsIndex != std::string::npos) {
      reportValues.emplace_back(&*option, token.substr(equalsIndex + 1));
    } else if (++index < tokens_.size()) {
      reportValues.emplace_back(&*option, tokens_[index]);
    }
  }
  if (!reportValues.empty()) std::ranges::for_each(inputTokens, registerInputFile);
  std::exception_ptr firstError;
  for (const auto& [option, value] : reportValues) {
    try {
      addReport(*option, value);
    } catch (const std::exception&) {
      if (!firstError) firstError = std::current_exception();
    }
  }
  if (firstError) std::rethrow_exception(firstError);
}

bool Arguments::parse(std::string_view epilogue) {
  if (usageOutput_ != nullptr) {
    usageOutput_->options = options_;
    usageOutput_->epilogue = epilogue;
    return false;
  }
  prepareReports();
  declareOption("h,help", "", "Show this help");
  cxxopts::Options parser("tarn " + tokens_[0], std::format("{}.\n", summary_));
  parser.custom_help(std::format("{} [OPTIONS]", operandSyntax_)).set_width(100).allow_unrecognised_options();
  std::vector<std::string> knownOptions;
  for (const Option& option : options_) {
    const auto value = option.placeholder.empty() ? cxxopts::value<bool>() : cxxopts::value<std::string>();
    parser.add_options()(option.names, option.help, value, option.placeholder);
    knownOptions.push_back("--" + option.getLongName());
  }

  // Every token after "--" is an operand, even if it starts with a dash.
  const auto optionsEnd = std::ranges::find(tokens_, "--");
  std::vector<const char*> argv;
  std::transform(tokens_.begin(), optionsEnd, std::back_inserter(argv),
                 [](const auto& token) { return token.c_str(); });
  try {
    const cxxopts::ParseResult result = parser.parse(static_cast<int>(argv.size()), argv.data());
    for (const cxxopts::KeyValue& argument : result.arguments()) {
      values_[argument.key()].push_back(argument.value());
    }
    operands_ = result.unmatched();
  } catch (const cxxopts::exceptions::exception& error) {
    throw InputError(std::format("{}; see tarn {} --help", error.what(), tokens_[0]));
  }
  if (hasOption("help")) {
    std::print("{}\n{}\n", parser.help(), epilogue);
    return false;
  }
  for (const std::string& token : operands_) {
    if (!token.starts_with('-')) continue;
    const std::string name = token.substr(0, token.find('='));
    throw InputError(
        std::format("tarn {} has no option {}; {}", tokens_[0], name, formatSuggestion(name, knownOptions)));
  }
  if (optionsEnd != tokens_.end()) operands_.insert(operands_.end(), optionsEnd + 1, tokens_.end());
  return true;
}

std::vector<std::string> Arguments::getValues(const std::string& name) const {
  return hasOption(name) ? values_.at(name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::getLastValue(const std::string& name) const {
  return hasOption(name) ? std::optional(values_.at(name).back()) : std::nullopt;
}

std::optional<std::string> Arguments::getList(const std::string& name) const {
  return hasOption(name) ? std::optional(joinItems(values_.at(name), ",")) : std::nullopt;
}

std::vector<std::string> Arguments::getItems(const std::string& name) const {
  std::vector<std::string> items;
  for (std::string value : getValues(name)) {
    std::ranges::replace(value, ',', ' ');
    std::istringstream list(value);
    for (std::string item; list >> item;) {
      if (!std::ranges::contains(items, item)) items.push_back(item);
    }
  }
  if (hasOption(name) && items.empty()) throw InputError(std::format("--{} is empty", name));
  return items;
}

const std::vector<std::string>& Arguments::getOperands(size_t minCount, size_t maxCount) const {
  if (operands_.size() < minCount || operands_.size() > maxCount) {
    throw InputError(
        std::format("usage: tarn {0} {1} [OPTIONS]; see tarn {0} --help", tokens_[0], operandSyntax_));
  }
  return operands_;
}

std::vector<std::string> Arguments::rebuildCommandLine(
    const std::vector<std::string>& excludedOptions) const {
  std::vector<std::string> tokens{tokens_[0]};
  for (const auto& [name, values] : values_) {
    if (std::ranges::contains(excludedOptions, name)) continue;
    for (const std::string& value : values) tokens.push_back(std::format("--{}={}", name, value));
  }
  tokens.emplace_back("--");
  tokens.insert(tokens.end(), operands_.begin(), operands_.end());
  return tokens;
}

}  // namespace tarn::cli
