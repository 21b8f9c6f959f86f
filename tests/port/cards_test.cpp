#include "core/io/input_file.h"
#include "tests/support/port_directory.h"

namespace tarn::test {
namespace {

bool checkEditedCardPort(const std::string& pass, const std::string& original,
                         const std::string& replacement) {
  const TemporaryDirectory directory;
  std::filesystem::copy(TARN_SOURCE_DIR "/golden/ports", directory.path(),
                        std::filesystem::copy_options::recursive);
  const std::string shader =
      replaceFirst(readTextFile(directory / "shaders/cards.inc"), original, replacement);
  std::ofstream(directory / "shaders/cards.inc") << shader;
  return port::checkPort(port::loadPorts(directory / (pass + ".toml")).at(0), getSharedRunner()).hasPassed();
}

TEST(CardPorts, FailWithTypicalShaderFaults) {
  EXPECT_TRUE(checkEditedCardPort("cards_color", "0.5 / tileSide", "1.0 / (2.0 * tileSide)"));
  EXPECT_FALSE(checkEditedCardPort("cards_color", "0.5 / tileSide", "0.0"));
  EXPECT_FALSE(checkEditedCardPort("cards_color", "uv.y = 1.0 - uv.y", "uv.y = uv.y"));
  EXPECT_FALSE(checkEditedCardPort("cards_dissolve", "2.0 * left -", "1.9 * left -"));
  EXPECT_FALSE(checkEditedCardPort("cards_feather", " && metres < tests.z", ""));
}

}  // namespace
}  // namespace tarn::test
