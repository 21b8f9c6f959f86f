#include <nlohmann/json.hpp>

#include "tests/support/shell_test.h"

// Failures that must show in the exit code and in the reports.
namespace tarn::test {
namespace {

class FailureReporting : public ShellTest {
 protected:
  FailureReporting() { directory.write("pond.toml", kSmallPondScene); }
};

TEST_F(FailureReporting, CompareCoversSubdirectories) {
  expectSuccess(
      "tarn simulate pond.toml -o expected --passes ripple_height --sweep ripple.damping=0.9,0.95; "
      "cp -r expected actual; ln -s .. expected/ripple.damping=0.9/cycle");
  expectSuccess("tarn compare expected actual", "3 of 3 pass");
  expectExit("cp actual/*0.9/*0003.exr actual/*0.95/; tarn compare expected actual", 1,
             "FAIL actual/ripple.damping=0.95 against");
  expectExit("rm -r actual/*0.95; tarn compare expected actual", 1, "there is no actual sequence");
  expectSuccess("tarn compare actual expected",
                "not compared, as only expected has them: ripple.damping=0.95/");
  expectExit(
      "rm {actual,expected}/sheet*; echo cut > actual/ripple.damping=0.9/ripple_height.0002.exr; "
      "tarn compare expected actual",
      2, "0 of 2 pass");
}

TEST_F(FailureReporting, GoldenFailsAfterSceneOrAssetChange) {
  directory.write("cube.obj", kCubeObj);
  const std::string scene =
      kSmallPondScene + "golden.passes = ['wave_offset']\nactors = [{ file = 'cube.obj' }]\n";
  directory.write("pond.toml", scene);
  expectSuccess("tarn golden update .");
  // None of these changes the stored pass.
  for (const auto& [addition, key] :
       {std::pair("sky.strength = 2", "sky.strength was 1"), {"[haze]", "haze"}}) {
    directory.write("pond.toml", scene + addition);
    expectExit("tarn golden verify .", 1, key);
  }
  directory.write("pond.toml", "# Comments and explicit defaults are no change.\nsky.strength = 1\n" + scene);
  expectSuccess("tarn golden verify .");
  expectExit("echo 'f 1 2 7' >> cube.obj; tarn golden verify .", 1, "another version of cube.obj");
}

TEST_F(FailureReporting, InvalidGoldenSetDoesNotStopOthers) {
  expectSuccess(
      "cp pond.toml orphan.toml; tarn golden update .; rm orphan.toml; echo 'typo = 1' > broken.toml");
  expectExit("tarn golden verify .", 2, "1 of 3 sets match");
}

TEST_F(FailureReporting, InvalidPortDoesNotStopOthers) {
  expectSuccess(
      "tarn init valid.toml --port; tarn init broken.toml --port; echo 'syntax <error' >> broken.frag");
  expectExit("tarn check missing.toml broken.toml valid.toml --junit ports.xml --json ports.json", 2,
             "1 of 3 pass");
  const auto report = nlohmann::json::parse(readFile("ports.json"));
  EXPECT_EQ(report["verdict"], "fail");
  EXPECT_THAT(report["results"][1]["error"].get<std::string>(), HasSubstr("broken.frag"));
  EXPECT_EQ(report["results"][2]["verdict"], "pass");
  EXPECT_THAT(
      readFile("ports.xml"),
      testing::ContainsRegex("missing.toml[^\n]*errors=\"1\".*<error .*valid.toml[^\n]*errors=\"0\""));
}

TEST_F(FailureReporting, PreviousReportsDoNotSurviveAFailure) {
  expectSuccess("tarn simulate pond.toml -o frames --passes ripple_height");
  const std::string compare = "tarn compare --json r.json --junit=r.xml --report page frames ";
  for (const char* badArguments : {"frames --threads none", "frames --typo", "frames --frames", ""}) {
    expectSuccess(compare + "frames");
    expectExit(compare + badArguments, 2);
    for (const char* name : {"r.json", "r.xml", "page/index.html"}) {
      EXPECT_FALSE(exists(directory / name)) << badArguments;
    }
  }
  expectSuccess(compare + "frames");
  expectExit(compare + "missing", 2);
  EXPECT_EQ(nlohmann::json::parse(readFile("r.json"))["verdict"], "fail");
}

TEST_F(FailureReporting, OverflowFailsEveryCommand) {
  directory.write("pond.toml", kSmallPondScene + "golden.passes = ['wave_offset', 'foam']");
  expectSuccess("tarn golden update .");
  directory.write("pond.toml", R"(time.frames = 4
render = { size = [16, 12], samples = 2 }
ripple = { resolution = [16, 16], storage = "f16", drops = [{ radius = 0.7, strength = 1e6 }] }
golden.passes = ["wave_offset", "ripple_normal"])");
  expectSuccess("tarn init port.toml --dumps 'captures/#.exr' --pass ripple_normal --scene pond.toml");
  for (const char* command :
       {"render pond.toml -o beauty", "simulate pond.toml --passes ripple_normal", "golden verify goldens",
        "query pond.toml --at 0,0 --time 0.1", "inputs port.toml", "bench pond.toml --solvers classic"}) {
    expectExit(std::format("mkdir -p goldens; cp pond.toml goldens; tarn {}", command), 3, "has overflowed");
  }
  expectSuccess("mv pond goldens");
  expectRejection("tarn golden update goldens", "has overflowed", 3);
}

TEST_F(FailureReporting, RepeatedFramesOptionAccumulates) {
  expectSuccess("tarn simulate pond.toml --passes ripple_height --frames 3-4 --frames 1 -o frames");
  EXPECT_THAT(readFile("frames/manifest.json"), HasSubstr(R"("frames": "1,3-4")"));
  expectExit("tarn compare frames frames --frames 2 --frames 1", 1, "frame 2");
}

TEST_F(FailureReporting, TooManyDropsPerStepAreRejected) {
  expectRejection("tarn simulate pond.toml --set ripple.rain.rate=1e6 --set time.step_rate=0.001",
                  "1e+09 drops per step; the limit is 1000000");
}

TEST(QueryMemory, DoesNotGrowWithResultCount) {
  TemporaryDirectory directory;
  directory.write("sea.toml", "water.waves = [{}]");
  std::string points;
  for (int index = 0; index < 40'000; ++index) points += std::format("{},1\n", index);
  directory.write("points.csv", points);
  const auto measurePeak = [&](const char* times) {
    const ProcessResult result =
        runTarn(directory, {"query", "sea.toml", "--points=points.csv", times, "--json=/dev/null"});
    EXPECT_EQ(result.status, 0) << result.err;
    return result.peakBytes;
  };
  EXPECT_LT(measurePeak("--time=1,2,3,4,5,6") - measurePeak("--time=1"), 20e6);
}

}  // namespace
}  // namespace tarn::test
