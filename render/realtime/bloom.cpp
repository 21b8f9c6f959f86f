#include "render/realtime/bloom.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/kernels/game_optics.h"

namespace tarn {
namespace {

/// Calls `fill(channel, j, scratch)` for each row of `image`, with a scratch row of `scratchWidth`. `cost` is
/// per texel.
template <class FillRow>
void forEachRow(const Image& image, double cost, int scratchWidth, FillRow fill) {
  parallelForRows(image.size(), cost * image.getChannelCount(), [&](Range rows) {
    Grid scratch({scratchWidth, 1});
    for (int c = 0; c < image.getChannelCount(); ++c) {
      for (int j = rows.begin; j < rows.end; ++j) fill(c, j, scratch.row(0));
    }
  });
}

/// Sets each of `sums` to `scale` times the sum of the next `count` of `values`, added left to right.
void sumGroups(const float* values, int count, float scale, std::span<float> sums) {
  for (float& sum : sums) {
    sum = scale * std::accumulate(values + 1, values + count, *values);
    values += count;
  }
}

/// The two source texels and the interpolation weight for one texel of an upsampled row or column, over the
/// same UVs.
struct LinearTap {
  int low, high;
  float weight;

  LinearTap(int index, int count, int sourceCount, double texelOffset) {
    const double coordinate =
        std::clamp((index + 0.5) * sourceCount / count - 0.5 + texelOffset, 0.0, sourceCount - 1.0);
    low = static_cast<int>(coordinate);
    high = std::min(low + 1, sourceCount - 1);
    weight = static_cast<float>(coordinate - low);
  }
};

}  // namespace

Image Bloom::extractBright(const Image& screen) const {
  Image blocks(getBufferSize(screenSize_), 3, Fill::Uninitialized);
  forEachRow(blocks, 2 * square(kBloomBlockSide), kBloomBlockSide * blocks.width(),
             [&](int c, int j, std::span<float> sums) {
               std::array<const float*, kBloomBlockSide> rows{};
               for (int k = 0; k < kBloomBlockSide; ++k) {
                 rows[k] = screen[c].row(std::min(kBloomBlockSide * j + k, screenSize_.y() - 1)).data();
               }
               kernels_.sumBloomExcess(rows.data(), static_cast<float>(settings_.threshold),
                                       static_cast<float>(settings_.ceiling), sums.data(), screenSize_.x());
               std::ranges::fill(sums.subspan(screenSize_.x()), sums[screenSize_.x() - 1]);
               sumGroups(sums.data(), kBloomBlockSide, 1.0F / square(kBloomBlockSide), blocks[c].row(j));
             });
  return blocks;
}

std::vector<float> Bloom::computeGaussianWeights() const {
  const double sigma = settings_.radius * getBufferSize(screenSize_).x();
  const int radius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<float> weights(2 * radius + 1);
  // Offset to reach zero at 3 sigma, so that rounding `radius` has no effect.
  for (int k = -radius; k <= radius; ++k) {
    weights[k + radius] =
        std::max(0.0F, kernels::approximateNegExp(static_cast<float>(square(k / sigma) / 2)) -
                           kernels::approximateNegExp(4.5F));
  }
  const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight /= sum;
  return weights;
}

Image Bloom::blurRows(const Image& bright) const {
  const std::vector<float> weights = computeGaussianWeights();
  const auto count = static_cast<int>(weights.size());
  Image blurred(bright.size(), 3, Fill::Uninitialized);
  forEachRow(blurred, count, bright.width() + count - 1, [&](int c, int j, std::span<float> line) {
    const std::span<const float> row = bright[c].row(j);
    std::ranges::fill(line.first(count / 2), row.front());
    std::ranges::copy(row, line.begin() + count / 2);
    std::ranges::fill(line.last(count / 2), row.back());
    std::vector<const float*> taps(count);
    std::ranges::iota(taps, line.data());
    kernels_.sumWeightedTaps(taps.data(), weights.data(), count, blurred[c].row(j).data(), blurred.width());
  });
  return blurred;
}

Image Bloom::blurColumns(const Image& blurred) const {
  const std::vector<float> weights = computeGaussianWeights();
  const auto count = static_cast<int>(weights.size());
  Image bloom(blurred.size(), 3, Fill::Uninitialized);
  forEachRow(bloom, count, 1, [&](int c, int j, std::span<float>) {
    std::vector<const float*> taps(count);
    for (int k = 0; k < count; ++k) {
      taps[k] = blurred[c].row(std::clamp(j + k - count / 2, 0, bloom.height() - 1)).data();
    }
    kernels_.sumWeightedTaps(taps.data(), weights.data(), count, bloom[c].row(j).data(), bloom.width());
  });
  return bloom;
}

Image Bloom::resolveSupersampling(const Image& screen) const {
  const int factor = supersampling_;
  const std::vector<float> ones(factor, 1);
  Image means(screenSize_ / factor, 3, Fill::Uninitialized);
  forEachRow(means, 2 * square(factor), screenSize_.x(), [&](int c, int j, std::span<float> sums) {
    std::vector<const float*> rows(factor);
    for (int k = 0; k < factor; ++k) rows[k] = screen[c].row(factor * j + k).data();
    kernels_.sumWeightedTaps(rows.data(), ones.data(), factor, sums.data(), screenSize_.x());
    sumGroups(sums.data(), factor, 1 / static_cast<float>(square(factor)), means[c].row(j));
  });
  return means;
}

Image Bloom::composite(Image screen, const Image& bloom, const Vec2& texelOffset) const {
  Image sum = supersampling_ > 1 ? resolveSupersampling(screen) : std::move(screen);

  // Upsampling the few rows horizontally first leaves only whole rows to blend.
  std::vector<LinearTap> columns;
  columns.reserve(sum.width());
  for (int i = 0; i < sum.width(); ++i) columns.emplace_back(i, sum.width(), bloom.width(), texelOffset.x());
  Image stretched({sum.width(), bloom.height()}, 3, Fill::Uninitialized);
  forEachRow(stretched, 10, 1, [&](int c, int j, std::span<float>) {
    const std::span<const float> row = bloom[c].row(j);
    std::ranges::transform(columns, stretched[c].row(j).begin(), [&](const LinearTap& tap) {
      return mix(row[tap.low], row[tap.high], tap.weight);
    });
  });

  const auto strength = static_cast<float>(settings_.strength);
  forEachRow(sum, 3, 1, [&](int c, int j, std::span<float>) {
    const LinearTap tap(j, sum.height(), bloom.height(), texelOffset.y());
    const std::array<const float*, 3> rows{sum[c].row(j).data(), stretched[c].row(tap.low).data(),
                                           stretched[c].row(tap.high).data()};
    const std::array weights{1.0F, strength * (1 - tap.weight), strength * tap.weight};
    kernels_.sumWeightedTaps(rows.data(), weights.data(), 3, sum[c].row(j).data(), sum.width());
  });
  return sum;
}

}  // namespace tarn
