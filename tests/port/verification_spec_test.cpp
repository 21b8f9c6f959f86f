#include "verify/effects/verification_spec.h"

#include "render/passes.h"
#include "tests/support/helpers.h"

namespace tarn::test {
namespace {

TEST(VerificationSpecs, CoverExactlyThePassesThatShadersCompute) {
  for (const PassGroup& group : getAllPassGroups()) {
    const bool isPortable = group.kind == PassKind::Simulated || group.kind == PassKind::Screen;
    for (const Pass& pass : group.passes) {
      EXPECT_EQ(getEffectKind(pass.name) != EffectKind::None, isPortable) << pass.name;
    }
  }
}

TEST(VerificationSpecs, AreFoundByInstanceNameButNotByPrefix) {
  EXPECT_EQ(getVerificationSpec("waterfall_depth_12").passName, "waterfall_depth");
  for (const char* name : {"ripple_source_previous", "waterfall_depth_", "waterfall", "12", ""}) {
    EXPECT_EQ(getEffectKind(name), EffectKind::None) << name;
  }
}

}  // namespace
}  // namespace tarn::test
