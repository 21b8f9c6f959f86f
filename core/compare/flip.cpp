#include "core/compare/flip.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/kernels/flip_kernels.h"
#include "core/kernels/isa.h"

namespace tarn {
namespace {

/// A block's filtered rows, with the halo rows above and below, fit in a core's private cache.
constexpr int kBlockWidth = 2 * kFlipBlockWidth;
constexpr int kBlockHeight = 96;

const FlipKernels& selectFlipKernels(std::string_view isa) {
#ifdef __x86_64__
  if (isa == "avx512") return kAvx512FlipKernels;
  if (isa == "avx2") return kAvx2FlipKernels;
  if (isa == "sse2") return kSse2FlipKernels;
#else
  if (isa == "neon") return kNeonFlipKernels;
#endif
  return kScalarFlipKernels;
}

/// Weights along one axis, with the centre in the middle.
using Filter = std::vector<float>;

/// Samples `shape` and normalizes it: positive weights sum to 1, and negative weights to -1.
template <class Shape>
Filter createFilter(int radius, Shape shape) {
  std::array<double, 2> sums{};
  for (int x = -radius; x <= radius; ++x) sums[shape(x) < 0 ? 1 : 0] += std::abs(shape(x));
  while (radius > 0 && std::abs(shape(radius)) < 1e-9 * sums[0]) --radius;
  Filter weights;
  for (int x = -radius; x <= radius; ++x) {
    weights.push_back(static_cast<float>(shape(x) / sums[shape(x) < 0 ? 1 : 0]));
  }
  return weights;
}

/// Every FLIP filter is separable (a horizontal times a vertical filter), or a sum of two separable filters.
struct FlipFilters {
  int maxRadius;
  Filter luminance, redGreen, blueWide, blueNarrow;
  float wideWeight;
  Filter blur, edge, point;

  explicit FlipFilters(double pixelsPerDegree)
      : maxRadius(static_cast<int>(std::ceil(3 * std::sqrt(0.04 / 2) / kPi * pixelsPerDegree))) {
    // The eye's contrast sensitivity, as Gaussians a·√(π/b)·exp(-π²·degrees²/b).
    const auto createCsfFilter = [&](double b) {
      return createFilter(maxRadius, [&](int x) { return std::exp(-square(kPi * x / pixelsPerDegree) / b); });
    };
    const auto integrateFilter = [](double a, double b, const Filter& filter) {
      return a * std::sqrt(kPi / b) / square<double>(filter[filter.size() / 2]);
    };
    luminance = createCsfFilter(0.0047);
    redGreen = createCsfFilter(0.0053);
    blueWide = createCsfFilter(0.04);
    blueNarrow = createCsfFilter(0.025);
    wideWeight = static_cast<float>(
        1 / (1 + integrateFilter(13.5, 0.025, blueNarrow) / integrateFilter(34.1, 0.04, blueWide)));

    const double sigma = 0.082 / 2 * pixelsPerDegree;
    const auto radius = static_cast<int>(std::ceil(3 * sigma));
    const auto gaussian = [&](int x) { return std::exp(-square(x / sigma) / 2); };
    blur = createFilter(radius, gaussian);
    edge = createFilter(radius, [&](int x) { return -x * gaussian(x); });
    point = createFilter(radius, [&](int x) { return (square(x / sigma) - 1) * gaussian(x); });
  }
};

/// Holds the filtered values of one block of one image at a time.
class FlipTileBuffer {
 public:
  FlipTileBuffer(const Image& image, const FlipFilters& filters, const FlipKernels& kernels)
      : image_(image),
        filters_(filters),
        kernels_(kernels),
        inputRow_({getPaddedWidth(kBlockWidth + 2 * filters.maxRadius), 3}),
        horizontalPass_({kBlockWidth, kHorizontalPlaneCount * (kBlockHeight + 2 * filters.maxRadius)},
                        Fill::Uninitialized),
        verticalPass_({kBlockWidth, 9}),
        taps_(2 * filters.maxRadius + 1) {}

  /// Runs the horizontal pass on the block at `origin`. Borders clamp to the edge.
  void filterRows(const Size2& origin, int rowCount, float exposure) {
    const int firstColumn = origin.x() - filters_.maxRadius;
    const int leftPadding = std::max(0, -firstColumn);
    const int insideCount = std::min(inputRow_.width(), image_.width() - firstColumn) - leftPadding;
    for (int row = 0; row < rowCount + 2 * filters_.maxRadius; ++row) {
      for (int c = 0; c < 3; ++c) {
        const auto sourceRow = image_[image_.getChannelCount() < 3 ? 0 : c].row(
            std::clamp(origin.y() + row - filters_.maxRadius, 0, image_.height() - 1));
        const auto end = std::copy_n(&sourceRow[firstColumn + leftPadding], insideCount,
                                     std::fill_n(inputRow_.row(c).begin(), leftPadding, sourceRow.front()));
        std::fill(end, inputRow_.row(c).end(), sourceRow.back());
      }
      kernels_.convertToOpponent({&inputRow_(0, 0), &inputRow_(0, 1), &inputRow_(0, 2), exposure},
                                 inputRow_.width());
      int plane = row * kHorizontalPlaneCount;
      for (const auto& [filter, c] : {std::pair(&filters_.luminance, 0),
                                      {&filters_.redGreen, 1},
                                      {&filters_.blueWide, 2},
                                      {&filters_.blueNarrow, 2},
                                      {&filters_.blur, 0},
                                      {&filters_.edge, 0},
                                      {&filters_.point, 0}}) {
        applyFilter(*filter, &inputRow_(filters_.maxRadius, c), 1, &horizontalPass_(0, plane++));
      }
    }
  }

  /// Runs the vertical pass for one `row`.
  FlipFilteredRow filterColumns(int row) {
    int outputCount = 0;
    const auto filterPlane = [&](int plane, const Filter& filter) {
      return applyFilter(
          filter, &horizontalPass_(0, (row + filters_.maxRadius) * kHorizontalPlaneCount + plane),
          kHorizontalPlaneCount * horizontalPass_.getView().stride, &verticalPass_(0, outputCount++));
    };
    const std::array<const float*, 2> blueRows{filterPlane(2, filters_.blueWide),
                                               filterPlane(3, filters_.blueNarrow)};
    const std::array blueWeights{filters_.wideWeight, 1 - filters_.wideWeight};
    float* blue = &verticalPass_(0, outputCount++);
    kernels_.sumWeightedTaps(blueRows.data(), blueWeights.data(), 2, blue, kBlockWidth);
    return {
        filterPlane(0, filters_.luminance), filterPlane(1, filters_.redGreen), blue,
        filterPlane(5, filters_.blur),      filterPlane(4, filters_.edge),     filterPlane(6, filters_.blur),
        filterPlane(4, filters_.point)};
  }

 private:
  static constexpr int kHorizontalPlaneCount = 7;

  const float* applyFilter(const Filter& filter, const float* center, ptrdiff_t stride, float* result) {
    const auto tapCount = static_cast<int>(filter.size());
    for (int k = 0; k < tapCount; ++k) taps_[k] = center + (k - tapCount / 2) * stride;
    kernels_.sumWeightedTaps(taps_.data(), filter.data(), tapCount, result, kBlockWidth);
    return result;
  }

  const Image& image_;
  const FlipFilters& filters_;
  const FlipKernels& kernels_;
  Grid inputRow_;
  Grid horizontalPass_;
  Grid verticalPass_;
  std::vector<const float*> taps_;
};

/// Returns the range from the exposure that just saturates the brightest pixel to the exposure that saturates
/// the median.
FlipScore computeExposureRange(const Image& reference) {
  std::vector<float> luminances(reference.size().prod());
  parallelFor(reference.height(), [&](int j) {
    for (int i = 0; i < reference.width(); ++i) {
      const Rgb color =
          reference.getChannelCount() < 3 ? Rgb::Constant(reference[0](i, j)) : reference.getRgb(i, j);
      luminances[j * reference.width() + i] = computeLuminance(color);
    }
  });
  const auto median = luminances.begin() + std::ssize(luminances) / 2;
  std::ranges::nth_element(luminances, median);
  const float maxLuminance = *std::max_element(median, luminances.end());
  if (maxLuminance <= 0) return {.exposureCount = 2};

  // Where the tone curve reaches 0.85.
  constexpr double kSaturated = 0.85;
  const double a = Aces::kA - kSaturated * Aces::kC;
  const double b = Aces::kB - kSaturated * Aces::kD;
  const double saturatingInput = (std::sqrt(b * b + 4 * a * kSaturated * Aces::kE) - b) / (2 * a);
  const double firstStop = std::log2(saturatingInput / maxLuminance);
  const double lastStop = std::max(
      firstStop, std::log2(saturatingInput / std::max(*median, std::numeric_limits<float>::epsilon())));
  return {.exposureCount = std::max(2, static_cast<int>(std::ceil(lastStop - firstStop))),
          .firstStop = firstStop,
          .lastStop = lastStop};
}

/// Fills in `score`. The median weights each pixel by its error, and the histogram gives it to within 1e-5.
void computeFlipStatistics(const Grid& errors, FlipScore& score) {
  constexpr int kBinCount = 1 << 16;
  std::vector<double> bins(kBinCount + 1);
  float maxError = 0;
  for (int j = 0; j < errors.height(); ++j) {
    for (const float error : errors.row(j)) {
      bins[static_cast<int>(std::min(1.0F, error) * kBinCount)] += error;
      maxError = std::max(maxError, error);
    }
  }
  std::partial_sum(bins.begin(), bins.end(), bins.begin());
  score.mean = bins.back() / errors.size().prod();
  score.max = maxError;
  score.weightedMedian = std::min<double>(
      maxError, (static_cast<double>(std::ranges::upper_bound(bins, bins.back() / 2) - bins.begin()) + 0.5) /
                    kBinCount);
}

}  // namespace

FlipScore computeFlipErrors(const Image& reference, const Image& test, const FlipTolerance& settings,
                            Grid& errors) {
  FlipScore score = settings.isHdr ? computeExposureRange(reference) : FlipScore();
  const FlipKernels& kernels = selectFlipKernels(settings.isa.empty() ? getBestIsa().name : settings.isa);
  const FlipFilters filters(settings.pixelsPerDegree);
  parallelFor((errors.height() + kBlockHeight - 1) / kBlockHeight, [&](int band) {
    std::array tileBuffers{FlipTileBuffer(reference, filters, kernels),
                           FlipTileBuffer(test, filters, kernels)};
    const int top = band * kBlockHeight;
    const int rowCount = std::min(kBlockHeight, errors.height() - top);
    for (int left = 0; left < errors.width(); left += kBlockWidth) {
      for (int n = 0; n < std::max(1, score.exposureCount); ++n) {
        const double stop = mix(score.firstStop, score.lastStop, n / (score.exposureCount - 1.0));
        for (FlipTileBuffer& tileBuffer : tileBuffers) {
          tileBuffer.filterRows({left, top}, rowCount,
                                settings.isHdr ? static_cast<float>(std::exp2(stop)) : 0);
        }
        for (int row = 0; row < rowCount; ++row) {
          kernels.updateMaxErrors(tileBuffers[0].filterColumns(row), tileBuffers[1].filterColumns(row),
                                  &errors(left, top + row), std::min(kBlockWidth, errors.width() - left));
        }
      }
    }
  });
  computeFlipStatistics(errors, score);
  return score;
}

std::pair<TexelRect, double> findWorstWindow(const Grid& errors, int side) {
  const Size2 window = errors.size().min(side);
  std::vector<double> columnSums(errors.width());  // Over the `window.y()` rows that end at `row`.
  Size2 worstEnd = window;
  double worstSum = 0;
  for (int row = 0; row < errors.height(); ++row) {
    std::ranges::transform(columnSums, errors.row(row), columnSums.begin(), std::plus());
    if (row + 1 < window.y()) continue;
    double sum = std::accumulate(columnSums.begin(), columnSums.begin() + window.x(), 0.0);
    for (int end = window.x();; ++end) {
      if (sum > worstSum) std::tie(worstSum, worstEnd) = std::pair(sum, Size2(end, row + 1));
      if (end == errors.width()) break;
      sum += columnSums[end] - columnSums[end - window.x()];
    }
    std::ranges::transform(columnSums, errors.row(row + 1 - window.y()), columnSums.begin(), std::minus());
  }
  return {{worstEnd - window, worstEnd}, worstSum / window.prod()};
}

}  // namespace tarn
