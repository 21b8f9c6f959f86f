#include "render/integrator/film.h"

#include <atomic>
#include <bit>

#include "core/base/parallel.h"

namespace tarn {
namespace {

constexpr int kMaxBatchCount = 4;

/// Each batch of samples is stratified by itself, so the variance between batches is a valid noise estimate.
/// The variance of single samples would be far larger, and would let a real change pass as noise.
template <class SumBatch>
void estimatePixel(MeanVarianceImage& estimate, int i, int j, Range samples, int batchCount,
                   SumBatch sumBatch) {
  const int count = samples.end - samples.begin;
  Eigen::Array3d sum = Eigen::Array3d::Zero();
  Eigen::Array3d sumOfSquares = Eigen::Array3d::Zero();
  for (int n = 0; n < batchCount; ++n) {
    const Range batch{samples.begin + count * n / batchCount, samples.begin + count * (n + 1) / batchCount};
    const Eigen::Array3d batchSum = sumBatch(batch);
    sum += batchSum;
    sumOfSquares += batchSum.square() / (batch.end - batch.begin);
  }
  const Eigen::Array3d mean = sum / count;
  estimate.mean.setRgb(i, j, mean.cast<float>());
  estimate.variance.setRgb(
      i, j, ((sumOfSquares / count - mean.square()).max(0) / std::max(1, batchCount - 1)).cast<float>());
}

/// Visits pixels in small tiles, whose rays are coherent. Reports progress from `startProgress` to
/// `endProgress`.
template <class Visit>
void forEachPixel(const Size2& size, const ProgressCallback& onProgress, double startProgress,
                  double endProgress, Visit visit) {
  constexpr int kTileSize = 8;
  std::atomic<int> completedCount = 0;
  parallelForBlocks(size, kTileSize, [&](const TexelRect& tile) {
    forEachTexel(tile, visit);
    if (onProgress) {
      onProgress(mix(startProgress, endProgress,
                     static_cast<double>(completedCount += (tile.end - tile.begin).prod()) / size.prod()));
    }
  });
}

/// Returns the mean of `values` within `radius` of `pixel`, excluding `pixel`, or infinity if there are no
/// neighbours.
double computeNeighborMean(const Grid& values, const Size2& pixel, int radius) {
  double sum = 0;
  int count = 0;
  forEachTexel({(pixel - radius).max(0), (pixel + radius + 1).min(values.size())}, [&](int i, int j) {
    if (i == pixel.x() && j == pixel.y()) return;
    sum += values(i, j);
    ++count;
  });
  return count > 0 ? sum / count : std::numeric_limits<double>::infinity();
}

}  // namespace

MeanVarianceImage renderTiles(const Size2& size, const SamplingSettings& sampling,
                              const SampleSumFunction& sumSamples, const ProgressCallback& onProgress) {
  constexpr int kMinPilotCount = 16;
  const int firstSample = sampling.samples.begin;
  const int maxCount = sampling.samples.end - firstSample;
  const int pilotCount =
      std::max(kMinPilotCount, static_cast<int>(std::bit_floor(static_cast<unsigned>(maxCount / 16))));
  const bool isAdaptive = sampling.noiseThreshold > 0 && maxCount >= 2 * pilotCount;
  const int initialCount = isAdaptive ? pilotCount : maxCount;
  const double initialFraction = static_cast<double>(initialCount) / maxCount;

  MeanVarianceImage estimate{Image(size, 3), Image(size, 3)};
  forEachPixel(size, onProgress, 0, initialFraction, [&](int i, int j) {
    estimatePixel(estimate, i, j, {firstSample, firstSample + initialCount},
                  std::min(kMaxBatchCount, initialCount),
                  [&](Range batch) { return sumSamples({i, j}, batch); });
  });
  if (!isAdaptive) return estimate;

  // A pixel that used its own variance would stop exactly when it had missed its rare bright paths, and so be
  // biased dark. Only its neighbours set its sample count: radius 1 detects edges, and radius 2 detects rare
  // paths.
  const Image squaredErrors = generateImage(size, 1, [&](int i, int j) -> Rgb {
    const Rgb squaredScale =
        estimate.mean.getRgb(i, j).square() + static_cast<float>(square(sampling.radianceFloor));
    return Rgb::Constant((estimate.variance.getRgb(i, j) / squaredScale).mean());
  });
  forEachPixel(size, onProgress, initialFraction, 1, [&](int i, int j) {
    const double squaredError = std::max(computeNeighborMean(squaredErrors[0], {i, j}, 1),
                                         computeNeighborMean(squaredErrors[0], {i, j}, 2));
    const double pilotMultiple = std::ceil(squaredError / square(sampling.noiseThreshold));
    if (!(pilotMultiple > 1)) return;
    const auto count = static_cast<int>(std::min<double>(maxCount, pilotMultiple * pilotCount));
    const Eigen::Array3d pilotSum = estimate.mean.getRgb(i, j).cast<double>() * pilotCount;
    estimatePixel(estimate, i, j, {firstSample, firstSample + count},
                  std::min(kMaxBatchCount, count / pilotCount), [&](Range batch) -> Eigen::Array3d {
                    return batch.begin == firstSample
                               ? pilotSum + sumSamples({i, j}, {firstSample + pilotCount, batch.end})
                               : sumSamples({i, j}, batch);
                  });
  });
  return estimate;
}

void blendEstimates(MeanVarianceImage& estimate, const MeanVarianceImage& other, double weight) {
  const auto otherWeight = static_cast<float>(weight);
  forEachPixel(estimate.mean.size(), {}, 0, 1, [&](int i, int j) {
    estimate.mean.setRgb(i, j, mix(estimate.mean.getRgb(i, j), other.mean.getRgb(i, j), otherWeight));
    estimate.variance.setRgb(i, j,
                             square(1 - otherWeight) * estimate.variance.getRgb(i, j) +
                                 square(otherWeight) * other.variance.getRgb(i, j));
  });
}

}  // namespace tarn
