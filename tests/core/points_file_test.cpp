#include "core/io/points_file.h"

#include "core/base/text.h"
#include "tests/support/helpers.h"

namespace tarn::test {
namespace {

std::vector<Vec2> readPointsText(const std::string& text) {
  TemporaryDirectory directory;
  return readPointsFile(directory.write("points.csv", text), 1e6);
}

TEST(PointsFile, CommonLayoutsGiveTheSamePoints) {
  for (const char* text : {
           "0.5,-2\n3,4\n",
           "0.5 -2\r3\t4",
           "\xEF\xBB\xBF\"X\",\"Y\"\r\n\"0.5\",\"-2\"\r\n\r\n+3,4e0\r\n,\r\n",
           "y,x\n-2,0.5\n4,3\n",
           "x,y,z\n0.5,-2,9\n3,4,\n",
           ",x,y\n0,0.5,-2\n1,3,4\n",
           "name,y (m),x (m)\n\"a, \"\"b\"\"\nc\",-2,0.5\n12\" buoy,4,3\n",
           "id,x,y\n#1,0.5,-2\n#2,3,4\n",
           "id,x,y\na,0.5,-2\n# b,9,9\nc,3,4\n",
           "# station, x, y\n0.5,-2\n3,4\n",
           "x;y\n0,5;-2\n3;4\n",
           "id\tx\ty\n\t0.5\t-2\n7\t3\t4\n",
           "# y,x\n-2 0.5\n4 3\n",
           "Buoy positions\n,,\ny,x,\n-2,0.5,\n4,3,\n",
           "# the y and x of each\n0.5,-2\n#1,1\n# y,x\n3,4\n",
       }) {
    EXPECT_THAT(readPointsText(text), testing::ElementsAre(Vec2(0.5, -2), Vec2(3, 4))) << text;
  }
}

TEST(PointsFile, NoRowIsDroppedSilently) {
  for (const char* row : {"#N/A,1", "#DIV/0!,1", "#N/A", "#NAME?;2", "#NV;1", "#####,1", "n/a,1", "nan,1",
                          "1,inf", ",", "1,", ",1,2", "1,2,3", "1e7,0", "\"1,5\""}) {
    for (const char* firstRow : {"x,y", "0,0"}) {
      EXPECT_THAT(
          captureInputError([&] { readPointsText(std::format("{}\n1,2\n{}\n3,4\n", firstRow, row)); }),
          HasSubstr("points.csv:3: "))
          << firstRow << " " << row;
    }
  }
  EXPECT_THAT(captureInputError([] { readPointsText("east,north\n1,2\n"); }), HasSubstr("points.csv:1: "));
  EXPECT_THAT(captureInputError([] { readPointsText("x,y,x\n1,2,3\n"); }), HasSubstr("more than one column"));
}

TEST(FormatNumber, RoundTripsAndKeepsIntegersPlain) {
  EXPECT_EQ(joinItems(std::array{1e5, 1e-4, -0.25, 0.0, 1e-5, 1e16}, " "),
            "100000 0.0001 -0.25 0 1e-05 1e+16");
  EXPECT_EQ(formatNumber(0.1F), "0.1");
  TestRng rng(1);
  for (int iteration = 0; iteration < 1'000; ++iteration) {
    const double value = rng.getReal(-1, 1) * std::pow(10, rng.getInt(-30, 30));
    EXPECT_EQ(std::stod(formatNumber(value)), value);
  }
}

}  // namespace
}  // namespace tarn::test
