#include <nlohmann/json.hpp>

#include "tests/support/helpers.h"
#include "tests/support/process.h"

namespace tarn::test {
namespace {

TEST(Bench, SweepsCustomSceneAndDetectsChangedState) {
  TemporaryDirectory directory;
  const std::string name = "a <!--<script> pond.toml";
  directory.write(
      name,
      "time.frames = 4\n[ripple]\nresolution = [64, 32]\nrain = { rate = 90, radius = 0.4, strength = 0.1 }");
  const auto runBench = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"bench", name, "--solvers", "classic,deep", "--storage",
                                         "f32,unorm8", "--sizes", "40"});
    return runTarn(directory, arguments);
  };
  const ProcessResult first = runBench(
      {"--isa", "scalar", "--threads", "1,3", "--json", "runs/a.json", "--csv", "a.csv", "--report", "page"});
  ASSERT_EQ(first.status, 0) << first.err;
  const auto rows = nlohmann::json::parse(readTextFile(directory / "runs/a.json"))["rows"];
  ASSERT_EQ(rows.size(), 8);
  EXPECT_EQ(rows[0]["height"], 20);
  EXPECT_EQ(rows[0]["hash"], rows[1]["hash"]);
  EXPECT_NE(rows[0]["hash"], rows[2]["hash"]);
  EXPECT_GT(rows[0]["drift"], 0);
  EXPECT_LT(rows[0]["drift"], 1e-5);
  EXPECT_GT(rows[2]["drift"], 1e-2);
  EXPECT_THAT(first.out, HasSubstr(rows[7]["hash"].get<std::string>().substr(0, 8)));
  EXPECT_EQ(rows[0]["texture_bytes_per_step"], 40 * 20 * (5 + 1) * 4);
  // 8-bit storage is cheapest, but quantizes the waves away.
  EXPECT_THAT(first.out,
              testing::ContainsRegex("before it:\n  classic in f32[^\n]*\n  deep in f32[^\n]*\nreport"));
  EXPECT_EQ(std::ranges::count(readTextFile(directory / "a.csv"), '\n'), 9);
  EXPECT_THAT(readTextFile(directory / "page/index.html"),
              testing::AllOf(HasSubstr("data:image/png"), testing::Not(HasSubstr(name))));

  const auto runAgainstBaseline = [&](const char* threads, const char* damping) {
    return runBench({"--baseline", "runs/a.json", "--isa", "scalar", "--threads", threads, "--set", damping});
  };
  EXPECT_EQ(runAgainstBaseline("1", "ripple.damping=0.985").status, 0);
  EXPECT_EQ(runAgainstBaseline("2", "ripple.damping=0.985").status, 1);  // No row in common.
  const ProcessResult changed = runAgainstBaseline("1", "ripple.damping=0.9");
  EXPECT_EQ(changed.status, 1);
  EXPECT_THAT(changed.out, HasSubstr("CHANGED"));
}

TEST(Bench, RejectsInvalidInputBeforeRunning) {
  TemporaryDirectory directory;
  directory.write("calm.toml", "");
  directory.write("cut.json", R"({"format": 1, "rows": [{"solver": "classic"}]})");
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"bench", "--solvers", "clasic"}, "did you mean \"classic\""},
      {{"bench", "--sizes", "20000"}, "16384"},
      {{"bench", "calm.toml"}, "nothing to measure"},
      {{"bench", "calm.toml", "--set", "ripple={size=[4,4],drops=[{position=[99,0]}]}"},
       "nothing to measure"},
      {{"bench", "--baseline", "cut.json"}, "cut.json: not a run"}};
  for (const auto& [arguments, message] : cases) {
    const ProcessResult result = runTarn(directory, arguments);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.err, HasSubstr(message));
  }
}

TEST(Profile, ListsExecutedStages) {
  TemporaryDirectory directory;
  directory.write("pond.toml", "time.frames = 2\nrender = { size = [8, 8], samples = 1 }\nripple.rain = {}");
  EXPECT_THAT(runTarn(directory, {"simulate", "pond.toml", "--profile"}).out,
              testing::AllOf(HasSubstr("ripple steps"), HasSubstr("ripple sources"),
                             HasSubstr("ripple_normal"), testing::Not(HasSubstr("BVH"))));
  EXPECT_THAT(runTarn(directory, {"render", "pond.toml", "--profile"}).out,
              testing::AllOf(HasSubstr("BVH"), HasSubstr("beauty")));
}

}  // namespace
}  // namespace tarn::test
