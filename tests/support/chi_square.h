#pragma once

#include <functional>
#include <optional>

#include "tests/support/helpers.h"

namespace tarn::test {

/// Tests whether `sample` generates directions distributed as `pdf`, with Pearson's chi-square test. Failed
/// samples form one extra bin.
inline bool passesChiSquareTest(const std::function<std::optional<Vec3>(Vec2)>& sample,
                                const std::function<double(const Vec3&)>& pdf) {
  constexpr int kThetaBins = 12;
  constexpr int kPhiBins = 24;
  constexpr int kSubdivisions = 40;
  constexpr int kSampleCount = 200'000;
  constexpr int kFailureBin = kThetaBins * kPhiBins;

  std::vector<double> observed(kFailureBin + 1);
  TestRng rng(14);
  for (int n = 0; n < kSampleCount; ++n) {
    const std::optional<Vec3> d = sample(rng.get2D());
    if (!d) {
      ++observed[kFailureBin];
      continue;
    }
    const int thetaBin = std::min(
        kThetaBins - 1, static_cast<int>(std::acos(std::clamp(d->z(), -1.0, 1.0)) / kPi * kThetaBins));
    const int phiBin = static_cast<int>((std::atan2(d->y(), d->x()) / (2 * kPi) + 1) * kPhiBins) % kPhiBins;
    ++observed[thetaBin * kPhiBins + phiBin];
  }

  std::vector<double> expected(kFailureBin + 1);
  expected[kFailureBin] = kSampleCount;
  constexpr double kStep = kPi / (kThetaBins * kSubdivisions);
  for (int v = 0; v < kThetaBins * kSubdivisions; ++v) {
    for (int u = 0; u < kPhiBins * kSubdivisions; ++u) {
      const double sinTheta = std::sin((v + 0.5) * kStep);
      const Vec3 d(sinTheta * std::cos((u + 0.5) * kStep), sinTheta * std::sin((u + 0.5) * kStep),
                   std::cos((v + 0.5) * kStep));
      const double count = kSampleCount * pdf(d) * sinTheta * square(kStep);
      expected[v / kSubdivisions * kPhiBins + u / kSubdivisions] += count;
      expected[kFailureBin] -= count;
    }
  }

  // The second term of the variance accounts for the error of the quadrature above.
  double statistic = 0;
  int degreesOfFreedom = 0;
  for (size_t bin = 0; bin < observed.size(); ++bin) {
    const double variance =
        std::max(5.0, expected[bin]) + (bin == kFailureBin ? square(1e-3 * kSampleCount) : 0);
    statistic += square(observed[bin] - expected[bin]) / variance;
    degreesOfFreedom += expected[bin] > 1 ? 1 : 0;
  }
  return statistic < degreesOfFreedom + 5 * std::sqrt(2.0 * degreesOfFreedom);
}

}  // namespace tarn::test
