
#include <format>
#include <print>

#include "cli/commands.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/scene/scene.h"
#include "render/passes.h"

namespace tarn::cli {
namespace {

/// Returns prefixes such as `ripple.damping=`. Keys inside lists are omitted, because they contain
/// user-defined names.
std::vector<std::string> listAssignableKeys() {
  std::vector<std::string> keys;
  for (const KeyDescription& key : describeSceneKeys()) {
    const bool isTable = key.values.ends_with("table") || key.values.ends_with("tables");
    if (isTable || key.table.empty() || key.table.contains('[') || key.table.contains("NAME")) {
      continue;
    }
    keys.push_back(key.table + "." + key.key + "=");
  }
  return keys;
}

/// Returns the allowed values of `option`, or an empty list if they are not enumerable.
std::vector<std::string> listOptionChoices(const Option& option) {
  if (option.placeholder.starts_with("KEY=")) return listAssignableKeys();
  if (option.getLongName() == "pass") return getPassNamesByKind({PassKind::Simulated, PassKind::Screen});
  if (option.getLongName() == "passes") {
    return getAllPassNames();
  }
  if (option.getLongName() == "isa") return {"scalar", "sse2", "avx2", "avx512", "neon"};
  if (option.getLongName() == "format") return {"exr", "png"};
  return {};
}

bool isPathOption(const Option& option) {
  return option.placeholder == "FILE" || option.placeholder == "DIR" || option.placeholder == "PATTERN";
}

/// Returns `verify update` for operands that start with `verify|update`.
std::string getSubcommands(const Usage& usage) {
  std::string subcommands(usage.operands.substr(0, usage.operands.find(' ')));
  if (!subcommands.contains('|')) return "";
  std::ranges::replace(subcommands, '|', ' ');
  return subcommands;
}

void printBashCompletion(const std::vector<Usage>& commands) {
  std::string names;
  std::string values;
  std::string options;
  for (const Usage& usage : commands) {
    names += usage.name + " ";
    options += std::format("    {}) verbs='{}' words='--help", usage.name, getSubcommands(usage));
    for (const Option& option : usage.options) {
      options += " --" + option.getLongName();
      if (option.placeholder.empty() || isPathOption(option)) continue;
      values += std::format("    '{} --{}') words='{}' ;;\n", usage.name, option.getLongName(),
                            joinItems(listOptionChoices(option), " "));
    }
    options += "' ;;\n";
  }
  std::print(R"sh(# shellcheck shell=bash
_tarn() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command=${{COMP_WORDS[1]}} head='' verbs='' words=- value=yes
  COMPREPLY=()
  case "$command ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}    *) value='' ;;
  esac
  [[ $value ]] || case $command in
{}  esac
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $value ]]; then
    head=${{word%"${{word##*,}}"}} # Earlier items of a list.
    compopt +o default 2>/dev/null
  elif [[ $word != -* ]]; then
    words=''
    if ((COMP_CWORD == 2)); then words=$verbs; fi
  fi
  mapfile -t COMPREPLY < <(compgen -P "$head" -W "$words" -- "${{word#"$head"}}")
  if [[ ${{COMPREPLY[0]-}} == *= ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}}
complete -o default -F _tarn tarn
)sh",
             values, options, names);
}

/// Escapes `text` for a single-quoted specification of `_arguments` or `_describe`.
std::string escapeZsh(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == ':' || c == '\\') escaped += '\\';
    escaped += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return escaped;
}

std::string formatZshAction(const Option& option) {
  if (isPathOption(option)) return "_files";
  const std::vector<std::string> choices = listOptionChoices(option);
  if (choices.empty()) return " ";
  return std::format("{} {}", choices[0].ends_with('=') ? "compadd -S \"\" -Q -" : "_sequence compadd -",
                     joinItems(choices, " "));
}

void printZshCompletion(const std::vector<Usage>& commands) {
  std::print("#compdef tarn\nif ((CURRENT == 2)); then\n  local -a offered=(\n");
  for (const Usage& usage : commands) std::print("    '{}:{}'\n", usage.name, escapeZsh(usage.summary));
  std::print(
      "  )\n  _describe command offered\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n");
  for (const Usage& usage : commands) {
    std::print("  {}) _arguments '--help[Show this help]' \\\n", usage.name);
    for (const Option& option : usage.options) {
      const std::string value =
          option.placeholder.empty()
              ? ""
              : std::format(":{}:{}", escapeZsh(option.placeholder), formatZshAction(option));
      std::print("    '*--{}[{}]{}' \\\n", option.getLongName(), escapeZsh(option.help), value);
      if (!option.getShortName().empty()) {
        std::print("    '*-{}[{}]{}' \\\n", option.getShortName(), escapeZsh(option.help), value);
      }
    }
    if (const std::string subcommands = getSubcommands(usage); !subcommands.empty()) {
      std::print("    '1:action:({})' \\\n", subcommands);
    }
    std::print("    '*:file:_files' ;;\n");
  }
  std::print("esac\n");
}

}  // namespace

ExitCode runCompletion(Arguments& arguments) {
  if (!arguments.parse(
          "An installed Tarn needs no more set-up. Otherwise, in bash:\n  source <(tarn completion bash)")) {
    return ExitCode::Success;
  }
  const std::string& shell = arguments.getOperands(1, 1)[0];
  if (shell != "bash" && shell != "zsh") {
    throw InputError(
        std::format("no completion for \"{}\"; {}", shell, formatSuggestion(shell, {"bash", "zsh"})));
  }
  (shell == "bash" ? printBashCompletion : printZshCompletion)(collectCommandUsages());
  return ExitCode::Success;
}

}  // namespace tarn::cli
