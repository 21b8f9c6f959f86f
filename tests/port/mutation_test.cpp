#include <format>

#include "tests/port/mutants.h"

// Each test draws its scenes from --gtest_random_seed, which is 0 by default.
namespace tarn::test {
namespace {

/// Returns the port file's `storage` key for a random format that can hold the output of `shaderKind`.
std::string chooseRandomStorage(ShaderKind shaderKind, TestRng& rng) {
  const std::array formats{"storage = 'f32'\n", "storage = 'f16'\n", "storage = 'f16_rtz'\n"};
  const int choice = rng.getInt(0, 3);
  if (choice < 3) return formats[choice];
  const bool isUnitRange = shaderKind >= ShaderKind::Trails;
  if (!isUnitRange) return formats[0];
  return rng.getInt(0, 1) == 0 ? "storage = 'unorm8'\n" : "storage = 'unorm16'\n";
}

Verdict checkMutant(const Mutant& mutant, TestRng& rng, std::string& report) {
  const BaselineShader baseline = getBaselineShader(mutant.shaderKind);
  const std::string scene = generateRandomScene(mutant.shaderKind, rng);
  std::string keys = mutant.storage.empty() ? chooseRandomStorage(mutant.shaderKind, rng)
                                            : std::format("storage = '{}'\n", mutant.storage);
  if (!mutant.sceneOverride.empty()) keys += std::format("set = ['{}']\n", mutant.sceneOverride);
  const Verdict verdict = PortDirectory().checkShader(scene, keys + baseline.keys,
                                                      replaceFirst(baseline.code, mutant.from, mutant.to));
  report = std::format("{}, with \"{:.90}\"\n{}{}{}", mutant.cause, mutant.to, keys, scene,
                       formatTextReport(verdict));
  return verdict;
}

TEST(Mutants, AllFailAndRankInjectedFaultFirst) {
  constexpr int kIterationCount = 2;
  TestRng rng(GTEST_FLAG_GET(random_seed));
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    for (const Mutant& mutant : getFaultyMutants()) {
      std::string report;
      const Verdict verdict = checkMutant(mutant, rng, report);
      EXPECT_FALSE(verdict.hasPassed()) << report;
      EXPECT_EQ(verdict.causes.empty() ? "no cause" : verdict.causes[0].id, mutant.cause) << report;
    }
  }
}

TEST(Mutants, EquivalentCorrectPortsNeverFail) {
  TestRng rng(GTEST_FLAG_GET(random_seed));
  for (int iteration = 0; iteration < 3; ++iteration) {
    for (const Mutant& rewrite : getEquivalentMutants()) {
      std::string report;
      EXPECT_TRUE(checkMutant(rewrite, rng, report).hasPassed()) << report;
    }
  }
}

}  // namespace
}  // namespace tarn::test
