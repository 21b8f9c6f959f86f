#include <format>
#include <print>
#include <sstream>

#include "cli/commands.h"

namespace tarn::cli {
namespace {

/// Escapes `text` so that roff treats it literally, even at the start of a line.
std::string escapeRoff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    switch (c) {
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      default:
        escaped += c;
    }
  }
  return escaped;
}

/// Prints `text` as roff paragraphs. Indented lines are examples, and are printed unfilled.
void printParagraphs(const std::string& text) {
  std::istringstream lines(text);
  std::print(".PP\n");
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) {
      std::print(".PP\n");
    } else if (line.starts_with(' ')) {
      std::print(".nf\n{}\n.fi\n", escapeRoff(line));
    } else {
      std::print("{}\n", escapeRoff(line));
    }
  }
}

void printSection(const Usage& usage) {
  std::print(".SS tarn {} {}\n{}.\n", usage.name, escapeRoff(usage.operands), escapeRoff(usage.summary));
  for (const Option& option : usage.options) {
    const std::string shortName =
        option.getShortName().empty() ? "" : std::format("-{}, ", option.getShortName());
    std::print(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", escapeRoff(shortName + "--" + option.getLongName()),
               escapeRoff(option.placeholder), escapeRoff(option.help));
  }
  printParagraphs(usage.epilogue);
}

}  // namespace

ExitCode runManual(Arguments& arguments) {
  if (!arguments.parse(
          "It is written in roff. To read it without installing it:\n  tarn manual | man -l -")) {
    return ExitCode::Success;
  }
  std::ignore = arguments.getOperands(0, 0);
  std::print(R"(.TH TARN 1 "" "Tarn {}"
.SH NAME
tarn \- the CPU ground truth for game water
.SH SYNOPSIS
.B tarn
.IR COMMAND " [" OPTIONS ]
.SH DESCRIPTION
Tarn computes the water effects that games write as shaders, with the same bits on every processor,
and path-traces them. Scenes are TOML files. To begin:
.PP
.nf
  tarn init pond.toml && tarn render pond.toml
.fi
.SH COMMANDS
)",
             TARN_VERSION);
  for (const Usage& usage : collectCommandUsages()) printSection(usage);
  std::print(R"(.SH EXIT STATUS
0 done or matched; 1 mismatch; 2 bad usage or input; 3 failed while running.
.SH SEE ALSO
The guides in \fIshare/doc/tarn\fR, under the folder that Tarn is installed in.
)");
  return ExitCode::Success;
}

}  // namespace tarn::cli
