
#include <format>
#include <print>

#include "cli/bench/results.h"
#include "cli/bench/variant.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/shared_options.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/output_file.h"
#include "core/sim/simulation.h"

namespace tarn::cli {
namespace {

/// Returns the items of `option` as enumerators, or all enumerators if the option is absent.
template <class Enum>
std::vector<Enum> parseEnumList(const Arguments& arguments, const std::string& option,
                                std::span<const char* const> names) {
  const std::vector<std::string> choices(names.begin(), names.end());
  std::vector<Enum> values;
  for (const std::string& item : arguments.hasOption(option) ? arguments.getItems(option) : choices) {
    const auto found = std::ranges::find(choices, item);
    if (found == choices.end()) {
      throw InputError(
          std::format("--{} cannot be \"{}\"; {}", option, item, formatSuggestion(item, choices)));
    }
    values.push_back(static_cast<Enum>(found - choices.begin()));
  }
  return values;
}

std::vector<Scene> loadBenchmarkScenes(const Arguments& arguments) {
  constexpr int kDefaultSize = 512;
  std::vector<int> sizes;
  for (const std::string& item : arguments.getItems("sizes")) {
    sizes.push_back(parseCount("--sizes", item, kMaxSide));
  }
  const std::vector<std::string>& files = arguments.getOperands(0, 1);
  std::vector<Scene> scenes;
  if (files.empty()) {
    if (sizes.empty()) sizes.push_back(kDefaultSize);
    for (const int size : sizes) scenes.push_back(createDefaultBenchScene(size, arguments.getValues("set")));
    return scenes;
  }
  const Scene scene = loadScene(files[0], arguments.getValues("set"));
  if (sizes.empty()) return {scene};
  for (const int size : sizes) scenes.push_back(resizeRippleGrid(scene, size));
  return scenes;
}

BenchPlan parseBenchmarkPlan(const Arguments& arguments) {
  BenchPlan plan;
  plan.solvers = parseEnumList<Solver>(arguments, "solvers", kSolverNames);
  plan.storages = parseEnumList<Storage>(arguments, "storage", kStorageNames);
  for (const std::string& name : arguments.getItems("isa")) {
    if (name != "all") plan.isas.push_back(findIsa(name));
  }
  if (std::ranges::contains(arguments.getItems("isa"), "all")) plan.isas = getSupportedIsas();
  if (plan.isas.empty()) plan.isas.push_back(getBestIsa());
  for (const std::string& item : arguments.getItems("threads")) {
    plan.threadCounts.push_back(parseCount("--threads", item, kMaxThreads));
  }
  if (plan.threadCounts.empty()) plan.threadCounts.push_back(getThreadCount());
  plan.scenes = loadBenchmarkScenes(arguments);
  plan.needsImages = arguments.hasOption("report");
  return plan;
}

ExitCode reportBaselineComparison(const BaselineComparison& comparison, const std::string& baselineFile) {
  if (comparison.commonRowCount == 0) {
    std::print("\n{} has none of these rows, so nothing was compared.\n", baselineFile);
  } else if (comparison.changedRowCount > 0) {
    std::print("\nThe state differs from {} in {} of {} rows.\n", baselineFile, comparison.changedRowCount,
               comparison.commonRowCount);
  } else {
    std::print("\nThe state matches {} in all {} rows that both have.\n", baselineFile,
               comparison.commonRowCount);
  }
  return comparison.commonRowCount > 0 && comparison.changedRowCount == 0 ? ExitCode::Success
                                                                          : ExitCode::Mismatch;
}

}  // namespace

ExitCode runBench(Arguments& arguments) {
  arguments.declareOption("solvers", "LIST",
                          std::format("Of {} (default: all)", joinItems(kSolverNames, ", ")));
  arguments.declareOption("storage", "LIST",
                          std::format("Of {} (default: all)", joinItems(kStorageNames, ", ")));
  arguments.declareOption("sizes", "LIST", "Texels along the longer side (default: the scene's, or 512)");
  arguments.declareOption("isa", "LIST", "Instruction sets, or all (default: the widest that runs)");
  arguments.declareOption("threads", "LIST", "Thread counts (default: one per core)");
  declareSetOption(arguments);
  arguments.declareReport("json", "FILE", "Save the run as JSON", "\"steps_per_frame\": ");
  arguments.declareReport("csv", "FILE", "Save its rows as CSV", ",updates_per_step,seconds_per_step,");
  arguments.declareReport("report", "DIR", "Write DIR/index.html: plots of cost against error, and pictures",
                          "<title>Tarn bench</title>");
  arguments.declareOption("baseline", "FILE",
                          "Compare with a saved run, and exit with 1 if any state differs");
  arguments.declareOption("q,quiet", "", "Show no progress");
  if (!arguments.parse(R"(With no scene, drops fall in a built-in pond. The columns:
  Gcell/s, +-  10^9 texel updates a second, and their spread between runs
  of limit     Of what this machine's arithmetic (alu) or memory (mem) allows
  MB           Tarn's own state
  updates      Into how many each step is split, to be stable
  GPU kB       The render targets that a game would need
  kB/step      What its shaders would fetch from them and write, in a step
  drift        Of the last frame from the same solver in f64, as a share of its RMS
  dispersion   The error in the speed of a wave 8 taps long
  anisotropy   How much faster that wave is along a diagonal
  energy       The excess left once the damping should have left a tenth
  echo         The height that comes back from the scene's boundary
  absorbed     And from boundary = "absorb"
  state        A hash of the last frame

Examples:
  tarn bench --report out/bench
  tarn bench pond.toml --solvers classic,velocity --storage f16,unorm8 --sizes 128,256)")) {
    return ExitCode::Success;
  }
  const auto baselineFile = arguments.getLastValue("baseline");
  const BenchResults baseline = baselineFile ? readBenchResults(*baselineFile) : BenchResults();
  const BenchPlan plan = parseBenchmarkPlan(arguments);

  const std::vector<BenchmarkCase> cases = [&] {
    Progress progress("bench", plan.getCaseCount(), arguments.hasOption("quiet"), "rows");
    return runBenchmarks(plan, [&](double completedCount) { progress.update(completedCount); });
  }();
  BenchResults results = serializeBenchResults(plan, cases);
  const BaselineComparison comparison =
      baselineFile ? compareWithBaseline(results, baseline) : BaselineComparison();
  std::print("{}", formatBenchTable(results));
  arguments.writeReport("json", [&](OutputFile& output) {
    output.write(results.dump(2, ' ', false, BenchResults::error_handler_t::replace) + "\n");
  });
  arguments.writeReport("csv", [&](OutputFile& output) { output.write(formatBenchCsv(results)); });
  arguments.writeReport("report", [&](OutputFile& output) {
    output.write(formatBenchReport(results, cases));
    std::println("report: {}", output.getPath().string());
  });
  // Checked after the reports are written, so that the other variants' rows are saved.
  if (const auto overflowed = std::ranges::find(cases, false, &BenchmarkCase::isFinite);
      overflowed != cases.end()) {
    throwOverflowError(plan.scenes.front(),
                       std::format("{} in {}", getName(overflowed->solver), getName(overflowed->storage)),
                       "the last frame");
  }
  return baselineFile ? reportBaselineComparison(comparison, *baselineFile) : ExitCode::Success;
}

}  // namespace tarn::cli
