#include "verify/effects/error_bound.h"

#include "core/base/parallel.h"

namespace tarn {
namespace {

/// Returns the maximum difference between a texel and its eight neighbours.
float computeLocalContrast(const Image& image, int i, int j) {
  float contrast = 0;
  for (int c = 0; c < image.getChannelCount(); ++c) {
    for (int y = std::max(0, j - 1); y <= std::min(image.height() - 1, j + 1); ++y) {
      for (int x = std::max(0, i - 1); x <= std::min(image.width() - 1, i + 1); ++x) {
        contrast = std::max(contrast, std::abs(image[c](x, y) - image[c](i, j)));
      }
    }
  }
  return contrast;
}

void accumulateMaxMagnitude(std::span<float> row, std::span<const float> values) {
  for (size_t i = 0; i < row.size(); ++i) row[i] = std::max(row[i], std::abs(values[i]));
}

}  // namespace

void ErrorBound::addShiftTolerance(const Image& image, double texels) {
  parallelForRows(image.size(), 30, [&](Range rows) {
    for (int j = rows.begin; j < rows.end; ++j) {
      for (int i = 0; i < image.width(); ++i) {
        perTexel(i, j) += static_cast<float>(texels) * computeLocalContrast(image, i, j);
      }
    }
  });
}

void ErrorBound::addEdgeTolerance(const Image& image, const GridDomain& grid) {
  addShiftTolerance(image, 2 * std::sqrt(getPositionError(grid) / grid.getTexelSize().minCoeff()));
  hasTies = true;
}

Grid dilateMagnitude(const std::vector<const Grid*>& channels, int radius, bool isPeriodic) {
  const Size2 size = channels[0]->size();
  const auto resolveIndex = [&](int index, int count) {
    return isPeriodic ? (index % count + count) % count : std::clamp(index, 0, count - 1);
  };
  Grid maxima(size);
  parallelForRows(size, 6.0 * radius, [&](Range rows) {
    std::vector<float> paddedRow(size.x() + 2 * radius);
    const std::span<float> interior = std::span(paddedRow).subspan(radius, size.x());
    for (int j = rows.begin; j < rows.end; ++j) {
      std::ranges::fill(interior, 0.0F);
      for (int y = j - radius; y <= j + radius; ++y) {
        for (const Grid* channel : channels) {
          accumulateMaxMagnitude(interior, channel->row(resolveIndex(y, size.y())));
        }
      }
      for (int n = 1; n <= radius; ++n) {
        paddedRow[radius - n] = interior[resolveIndex(-n, size.x())];
        paddedRow[radius + size.x() - 1 + n] = interior[resolveIndex(size.x() - 1 + n, size.x())];
      }
      for (int n = 0; n <= 2 * radius; ++n) {
        accumulateMaxMagnitude(maxima.row(j), std::span(paddedRow).subspan(n, size.x()));
      }
    }
  });
  return maxima;
}

double getPositionError(const GridDomain& grid) {
  return 0x1p-22 * (grid.center.cwiseAbs() + grid.size).maxCoeff();
}

double getTexelCenterError(const Size2& resolution) {
  const auto isExact = [](int count) { return std::has_single_bit(static_cast<unsigned>(count)); };
  return isExact(resolution.x()) && isExact(resolution.y()) ? 0 : 0x1p-22 * resolution.maxCoeff();
}

double getSineError(double radians, PhaseDrift drift) {
  return kSineError + std::min(0x1p-21 * radians, drift == PhaseDrift::Imperceptible ? 0x1p-7 : INFINITY);
}

/// Ties occur at random, on few of an edge's texels. A shift of half a texel changes a sixth of those texels.
int64_t computeMaxTieCount(const Image& expected) {
  constexpr int64_t kEdgeTexelsPerTie = 40;
  const float edgeThreshold = expected.computeMaxMagnitude() / 8;
  int64_t edgeTexelCount = 0;
  for (int j = 0; j < expected.height(); ++j) {
    for (int i = 0; i < expected.width(); ++i) {
      edgeTexelCount += computeLocalContrast(expected, i, j) > edgeThreshold ? 1 : 0;
    }
  }
  return 1 + edgeTexelCount / kEdgeTexelsPerTie;
}

}  // namespace tarn
