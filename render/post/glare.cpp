#include "render/post/glare.h"

#include <tuple>
#include <vector>

#include "core/base/parallel.h"
#include "core/base/texture.h"
#include "core/base/trig.h"

namespace tarn {
namespace {

using RowView = Eigen::Map<Eigen::ArrayXf>;

RowView getRowView(Grid& grid, int j) { return {grid.row(j).data(), grid.width()}; }

/// Converts a texel index in a grid of `sourceSize` to a texel coordinate in a grid of `targetSize` that
/// covers the same image.
double rescaleTexel(int texel, int sourceSize, int targetSize) {
  return (texel + 0.5) * targetSize / sourceSize - 0.5;
}

/// Downsamples by 2, splatting each texel of `fine` bilinearly onto the four nearest coarse texels.
Grid downsample(const Grid& fine) {
  const Size2 size = (fine.size() + 1) / 2;
  const auto computeTaps = [](int texel, int sourceSize, int targetSize) {
    const double coordinate =
        std::clamp<double>(rescaleTexel(texel, sourceSize, targetSize), 0, targetSize - 1);
    const auto low = static_cast<int>(coordinate);
    return std::tuple(low, std::min(low + 1, targetSize - 1), static_cast<float>(coordinate - low));
  };
  const float areaRatio = static_cast<float>(size.prod()) / static_cast<float>(fine.size().prod());
  Grid coarse(size);
  Eigen::ArrayXf row(size.x());
  for (int j = 0; j < fine.height(); ++j) {
    row.setZero();
    for (int i = 0; i < fine.width(); ++i) {
      const auto [left, right, weight] = computeTaps(i, fine.width(), size.x());
      row[left] += (1 - weight) * fine(i, j);
      row[right] += weight * fine(i, j);
    }
    const auto [above, below, weight] = computeTaps(j, fine.height(), size.y());
    getRowView(coarse, above) += areaRatio * (1 - weight) * row;
    getRowView(coarse, below) += areaRatio * weight * row;
  }
  return coarse;
}

void addUpsampled(const Grid& coarse, Grid& fine) {
  parallelFor(fine.height(), [&](int j) {
    const double y = rescaleTexel(j, fine.height(), coarse.height());
    for (int i = 0; i < fine.width(); ++i) {
      fine(i, j) += sampleBilinear(coarse, {rescaleTexel(i, fine.width(), coarse.width()), y});
    }
  });
}

/// Blurs along rows and transposes, so that two calls make a separable 2D blur. `taps` holds the full kernel.
Grid blurAndTranspose(const Grid& grid, const Eigen::ArrayXf& taps) {
  const int width = grid.width();
  const auto radius = static_cast<int>(taps.size() / 2);
  Grid result(grid.size().reverse(), Fill::Uninitialized);
  parallelFor(grid.height(), [&](int j) {
    Eigen::ArrayXf padded(width + 2 * radius);
    for (int n = 0; n < padded.size(); ++n) {
      const int wrapped = (n < radius ? radius - 1 - n : n - radius) % (2 * width);
      padded[n] = grid(std::min(wrapped, 2 * width - 1 - wrapped), j);
    }
    Eigen::ArrayXf sum = Eigen::ArrayXf::Zero(width);
    for (int n = 0; n < taps.size(); ++n) sum += taps[n] * padded.segment(n, width);
    for (int i = 0; i < width; ++i) result(j, i) = sum[i];
  });
  return result;
}

Grid applyGaussianBlur(const Grid& grid, double sigma, double gain) {
  constexpr double kRadiusInSigmas = 5;  // A shorter kernel's cutoff would be visible around the sun.
  const auto radius = static_cast<int>(std::ceil(kRadiusInSigmas * sigma));
  const Eigen::ArrayXd gaussian =
      (-(Eigen::ArrayXd::LinSpaced(2 * radius + 1, -radius, radius) / sigma).square() / 2).exp();
  const Eigen::ArrayXf taps = (gaussian * (std::sqrt(gain) / gaussian.sum())).cast<float>();
  return blurAndTranspose(blurAndTranspose(grid, taps), taps);
}

/// Adds equally weighted Gaussians an octave apart, whose sum falls off with the square of the distance. Each
/// is computed at the coarsest mip level that resolves it.
void addBloom(const Grid& source, const GlareSettings& glare, Grid& output) {
  constexpr int kOctaves = 5;
  constexpr double kMaxSigmaTexels = 4;  // Texels per sigma.
  std::vector<Grid> mipLevels;
  std::vector<Grid> bloomLevels;  // One per mip level.
  for (int octave = kOctaves - 1; octave >= 0; --octave) {
    const double sigma = std::ldexp(glare.bloomSize * source.width(), -octave);
    const auto getCoarsestLevel = [&]() -> const Grid& {
      return mipLevels.empty() ? source : mipLevels.back();
    };
    const auto getTexelScale = [&] {
      return static_cast<double>(source.width()) / getCoarsestLevel().width();
    };
    while (sigma > kMaxSigmaTexels * getTexelScale()) {
      mipLevels.push_back(downsample(getCoarsestLevel()));
      bloomLevels.emplace_back(getCoarsestLevel().size());
    }
    // Subtract the blur that downsampling and upsampling add.
    const double residualSigma =
        std::sqrt(square(sigma) - (square(getTexelScale()) - 1) / 2) / getTexelScale();
    addUpsampled(applyGaussianBlur(getCoarsestLevel(), residualSigma, glare.bloom / kOctaves),
                 bloomLevels.empty() ? output : bloomLevels.back());
  }
  for (size_t n = bloomLevels.size(); n > 0; --n) {
    addUpsampled(bloomLevels[n - 1], n > 1 ? bloomLevels[n - 2] : output);
  }
}

/// A two-sided exponential filter that decays by e in `length` steps, at a cost independent of `length`. The
/// kernel solves the tridiagonal system y - k y'' = x; zero-slope boundary conditions mirror the ends.
class StreakFilter {
 public:
  StreakFilter(double length, int maxLineLength)
      : diffusion_(1 / square(2 * std::sinh(0.5 / std::max(length, 0.05)))) {
    for (double pivot = 1; std::ssize(pivots_) < maxLineLength; pivot = 1 + pivot * multipliers_.back()) {
      pivots_.push_back(pivot);
      multipliers_.push_back(diffusion_ / (diffusion_ + pivot));
    }
  }

  void apply(std::span<Eigen::Array3d> line) const {
    for (size_t n = 1; n < line.size(); ++n) line[n] += multipliers_[n - 1] * line[n - 1];
    line.back() /= pivots_[line.size() - 1];
    const double inverseDiffusion = 1 / diffusion_;
    for (size_t n = line.size() - 1; n > 0; --n) {
      line[n - 1] = multipliers_[n - 1] * (inverseDiffusion * line[n - 1] + line[n]);
    }
  }

 private:
  double diffusion_;
  std::vector<double> pivots_, multipliers_;
};

/// Filters along parallel rasterised lines, with each pixel on exactly one line. `phase` sets where the lines
/// step along the minor axis.
void addStreak(const Image& source, const Vec2& extent, double phase, double gain, Image& output) {
  const int majorAxis = std::abs(extent.x()) >= std::abs(extent.y()) ? 0 : 1;
  const Size2 size(source.size()[majorAxis], source.size()[1 - majorAxis]);
  std::vector<int> minorOffsets(size.x());
  for (int n = 0; n < size.x(); ++n) {
    minorOffsets[n] = static_cast<int>(std::floor(n * extent[1 - majorAxis] / extent[majorAxis] + phase));
  }
  const StreakFilter filter(std::abs(extent[majorAxis]), size.x());

  parallelFor(size.y() + std::abs(minorOffsets.back()), [&](int lineIndex) {
    const int start = lineIndex - std::max(0, minorOffsets.back());
    std::vector<Size2> pixels;
    std::vector<Eigen::Array3d> line;
    for (int n = 0; n < size.x(); ++n) {
      const int minorCoordinate = start + minorOffsets[n];
      if (minorCoordinate < 0 || minorCoordinate >= size.y()) continue;
      const Size2& pixel =
          pixels.emplace_back(majorAxis == 0 ? Size2(n, minorCoordinate) : Size2(minorCoordinate, n));
      line.emplace_back(gain * source.getRgb(pixel.x(), pixel.y()).cast<double>());
    }
    filter.apply(line);
    for (size_t n = 0; n < line.size(); ++n) {
      for (int c = 0; c < 3; ++c) output[c](pixels[n].x(), pixels[n].y()) += static_cast<float>(line[n][c]);
    }
  });
}

void addStreakPair(const Image& source, const GlareSettings& glare, Image& output) {
  // Lines that are neither axis-aligned nor diagonal alias, so several phases are averaged.
  const int phaseCount = std::fmod(glare.streakAngle, 45) == 0 ? 1 : 4;
  for (const double degrees : {glare.streakAngle, glare.streakAngle + 90}) {
    const Vec2 extent =
        glare.streakLength * source.width() * turnsToDirection(-degrees / 360);  // Rows run downward.
    for (int n = 0; n < phaseCount; ++n) {
      addStreak(source, extent, (n + 0.5) / phaseCount, glare.streaks / (2 * phaseCount), output);
    }
  }
}

}  // namespace

Image applyGlare(const Image& radiance, const GlareSettings& glare) {
  const auto directFraction = static_cast<float>(1 - glare.bloom - glare.streaks);
  Image output = generateImage(radiance.size(), 3,
                               [&](int i, int j) -> Rgb { return directFraction * radiance.getRgb(i, j); });
  if (glare.bloom > 0) parallelFor(3, [&](int c) { addBloom(radiance[c], glare, output[c]); });
  if (glare.streaks > 0) addStreakPair(radiance, glare, output);
  return output;
}

}  // namespace tarn
