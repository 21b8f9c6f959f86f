#include "cli/bench/results.h"

#include <format>

#include "cli/bench/pareto_front.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/html_page.h"
#include "core/io/input_file.h"
#include "embedded/bench_report.html.h"

namespace tarn {
namespace {

constexpr int kBenchFormat = 1;
constexpr std::array kRowKeys{"solver", "storage", "width", "height", "isa", "threads"};

/// Returns null for a non-finite `value`, which means that the measurement failed.
BenchResults toJsonNumber(double value) {
  return std::isfinite(value) ? BenchResults(value) : BenchResults();
}

BenchResults serializeRow(const BenchmarkCase& benchmarkCase) {
  const SolverAccuracy& accuracy = benchmarkCase.accuracy;
  return {{"solver", getName(benchmarkCase.solver)},
          {"storage", getName(benchmarkCase.storage)},
          {"width", benchmarkCase.resolution.x()},
          {"height", benchmarkCase.resolution.y()},
          {"isa", benchmarkCase.isa},
          {"threads", benchmarkCase.threadCount},
          {"updates_per_step", benchmarkCase.substepCount},
          {"seconds_per_step", benchmarkCase.secondsPerStep},
          {"cells_per_second", benchmarkCase.getCellsPerSecond()},
          {"spread", benchmarkCase.spread},
          {"share_of_limit", benchmarkCase.getCellsPerSecond() / benchmarkCase.rooflineLimit.cellsPerSecond},
          {"limit", benchmarkCase.rooflineLimit.isMemoryBound ? "memory" : "arithmetic"},
          {"memory_bytes", static_cast<int64_t>(benchmarkCase.stateBytes)},
          {"texture_bytes", static_cast<int64_t>(benchmarkCase.textureBytes)},
          {"texture_bytes_per_step", static_cast<int64_t>(benchmarkCase.textureTraffic)},
          {"hash", std::format("{:016x}", benchmarkCase.hash)},
          {"drift", toJsonNumber(benchmarkCase.drift)},
          {"dispersion", toJsonNumber(accuracy.dispersion)},
          {"predicted_dispersion", toJsonNumber(accuracy.predictedDispersion)},
          {"anisotropy", toJsonNumber(accuracy.anisotropy)},
          {"predicted_anisotropy", toJsonNumber(accuracy.predictedAnisotropy)},
          {"energy", toJsonNumber(accuracy.energy)},
          {"reflection", toJsonNumber(accuracy.reflection)},
          {"absorbed_reflection", toJsonNumber(accuracy.absorbedReflection)}};
}

std::string formatScaled(const BenchResults& value, double scale, std::format_string<double> pattern) {
  return value.is_number() ? std::format(pattern, scale * value.get<double>()) : "-";
}

std::string formatPercent(const BenchResults& fraction) {
  const bool isOutOfRange = fraction.is_number() && std::abs(fraction.get<double>()) >= 10;
  return isOutOfRange ? ">1000%" : formatScaled(fraction, 100, "{:+.2f}%");
}

std::vector<std::pair<std::string, std::string>> formatRowCells(const BenchResults& row) {
  std::vector<std::pair<std::string, std::string>> cells{
      {"solver", row["solver"]},
      {"storage", row["storage"]},
      {"size", std::format("{}x{}", row["width"].get<int>(), row["height"].get<int>())},
      {"isa", row["isa"]},
      {"threads", row["threads"].dump()},
      {"ms/step", formatScaled(row["seconds_per_step"], 1e3, "{:.4f}")},
      {"Gcell/s", formatScaled(row["cells_per_second"], 1e-9, "{:.2f}")},
      {"+-", formatScaled(row["spread"], 100, "{:.0f}%")},
      {"of limit",
       formatScaled(row["share_of_limit"], 100, "{:.0f}%") + (row["limit"] == "memory" ? " mem" : " alu")},
      {"MB", formatScaled(row["memory_bytes"], 1e-6, "{:.1f}")},
      {"updates", row["updates_per_step"].dump()},
      {"GPU kB", formatScaled(row["texture_bytes"], 1e-3, "{:.0f}")},
      {"kB/step", formatScaled(row["texture_bytes_per_step"], 1e-3, "{:.0f}")},
      {"drift", formatScaled(row["drift"], 100, "{:.4f}%")},
      {"dispersion", formatPercent(row["dispersion"])},
      {"anisotropy", formatPercent(row["anisotropy"])},
      {"energy", formatPercent(row["energy"])},
      {"echo", formatScaled(row["reflection"], 100, "{:.1f}%")},
      {"absorbed", formatScaled(row["absorbed_reflection"], 100, "{:.1f}%")},
      {"state", row["hash"].get<std::string>().substr(0, 8)}};
  if (row.contains("speedup")) {
    cells.emplace_back("baseline", formatScaled(row["speedup"], 1, "{:.2f}x") +
                                       (row["same_state"] == false ? " CHANGED" : ""));
  }
  return cells;
}

}  // namespace

BenchResults serializeBenchResults(const BenchPlan& plan, const std::vector<BenchmarkCase>& cases) {
  const Scene& scene = plan.scenes.front();
  BenchResults results{{"format", kBenchFormat},
                       {"version", TARN_VERSION},
                       {"scene", scene.file.filename().string()},
                       {"steps", scene.time.getFrameStep(scene.time.frames)},
                       {"steps_per_frame", scene.time.stepRate / scene.time.fps}};
  for (const BenchmarkCase& benchmarkCase : cases) results["rows"].push_back(serializeRow(benchmarkCase));
  results["shortlist"] = describeParetoFront(cases);
  return results;
}

BenchResults readBenchResults(const std::filesystem::path& file) {
  const auto createError = [&](std::string_view cause) {
    return InputError(std::format("{}: not a run saved by tarn bench --json: {}", file.string(), cause));
  };
  try {
    BenchResults saved = BenchResults::parse(readTextFile(file));
    if (saved.at("format") != kBenchFormat) throw createError("its format needs a newer Tarn");
    for (const BenchResults& row : saved.at("rows")) {
      const bool hasAllKeys =
          std::ranges::all_of(kRowKeys, [&](const char* key) { return row.contains(key); });
      if (!hasAllKeys || !row.at("hash").is_string() || row.at("seconds_per_step").get<double>() <= 0) {
        throw createError("a row is incomplete");
      }
    }
    return saved;
  } catch (const BenchResults::exception& error) {
    const std::string_view message = error.what();
    throw createError(message.substr(message.find("] ") + 2));
  }
}

BaselineComparison compareWithBaseline(BenchResults& results, const BenchResults& baseline) {
  BaselineComparison comparison;
  for (BenchResults& row : results["rows"]) {
    row["speedup"] = row["same_state"] = nullptr;
    for (const BenchResults& baselineRow : baseline["rows"]) {
      if (!std::ranges::all_of(kRowKeys, [&](const char* key) { return row[key] == baselineRow[key]; })) {
        continue;
      }
      row["speedup"] = baselineRow["seconds_per_step"].get<double>() / row["seconds_per_step"].get<double>();
      row["same_state"] = row["hash"] == baselineRow["hash"];
    }
    comparison.commonRowCount += row["same_state"].is_null() ? 0 : 1;
    comparison.changedRowCount += row["same_state"] == false ? 1 : 0;
  }
  return comparison;
}

std::string formatBenchTable(const BenchResults& results) {
  std::vector<std::vector<std::string>> lines(1);
  for (const auto& [heading, text] : formatRowCells(results["rows"].front())) lines[0].push_back(heading);
  for (const BenchResults& row : results["rows"]) {
    std::vector<std::string>& line = lines.emplace_back();
    for (const auto& [heading, text] : formatRowCells(row)) line.push_back(text);
  }
  for (size_t column = 0; column < lines[0].size(); ++column) {
    size_t width = 0;
    for (const auto& line : lines) width = std::max(width, line[column].size());
    for (auto& line : lines) {
      line[column] = column < 2 ? std::format("{:<{}}", line[column], width)
                                : std::format("{:>{}}", line[column], width);
    }
  }
  std::string table;
  for (const auto& line : lines) table += std::format("{}\n", joinItems(line, "  "));
  table += "\nFor a GPU, cheapest first. Each is truer than those before it:\n";
  for (const BenchResults& choice : results["shortlist"]) {
    table += std::format("  {}\n", choice.get<std::string>());
  }
  return table;
}

// Every field is a number or one of Tarn's own names, so none needs quoting.
std::string formatBenchCsv(const BenchResults& results) {
  std::vector<std::string> fields;
  for (const auto& field : results["rows"].front().items()) fields.push_back(field.key());
  std::string csv = std::format("{}\n", joinItems(fields, ","));
  for (const BenchResults& row : results["rows"]) {
    fields.clear();
    for (const BenchResults& value : row) {
      fields.push_back(value.is_string() ? value.get<std::string>() : value.dump());
      if (value.is_null()) fields.back().clear();
    }
    csv += std::format("{}\n", joinItems(fields, ","));
  }
  return csv;
}

std::string formatBenchReport(BenchResults results, const std::vector<BenchmarkCase>& cases) {
  for (size_t n = 0; n < cases.size(); ++n) {
    if (n == 0 || cases[n].image != cases[n - 1].image) {
      results["rows"][n]["picture"] = encodePngDataUri(*cases[n].image);
    }
  }
  return formatHtmlPage(kBenchPage, results);
}

}  // namespace tarn
