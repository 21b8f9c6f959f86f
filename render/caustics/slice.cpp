#include "render/caustics/slice.h"

#include "core/base/parallel.h"

namespace tarn {

CausticSlice::CausticSlice(const BeamLattice& beams, const CausticCascade& cascade, double distance,
                           const Vec2& minTexelSize)
    : size_((cascade.size().array() / minTexelSize.array() + 1e-6).cast<int>().max(1)),
      texelsPerMetre_(size_.cast<double>() / cascade.size().array()),
      texels_(size_.prod()) {
  // Each band of texels has one writer, which processes the overlapping rows of beams in order.
  std::vector<Eigen::AlignedBox1d> rowExtents(beams.vertexCount.y());
  parallelForRows(beams.vertexCount, 10, [&](Range rows) {
    for (int j = rows.begin; j < rows.end; ++j) {
      for (int i = 0; i < beams.vertexCount.x(); ++i) {
        rowExtents[j].extend(Eigen::Matrix<double, 1, 1>(
            (beams.at(i, j).start.y() + beams.at(i, j).slopeOffset.y() * distance) * texelsPerMetre_.y()));
      }
    }
  });
  const int bandCount = std::clamp(size_.y() / 64, 2, 16);
  const double texelsPerTriangle = square(cascade.spacing) * texelsPerMetre_.prod() / 2;
  parallelFor(bandCount, [&](int band) {
    const Range rows{size_.y() * band / bandCount, size_.y() * (band + 1) / bandCount};
    CoverageAccumulator coverage(size_.x(), rows);
    std::vector<CoverageAccumulator::Value> below(beams.vertexCount.x(), CoverageAccumulator::Value::Zero());
    for (int j = 0; j < beams.vertexCount.y(); ++j) {
      const Eigen::AlignedBox1d extent =
          rowExtents[j].merged(rowExtents[std::min(j + 1, beams.vertexCount.y() - 1)]);
      if (extent.max()[0] > rows.begin && extent.min()[0] < rows.end) {
        rasterizeRow(beams, j, distance, texelsPerTriangle, below, coverage);
      }
    }
    coverage.resolveTexels([&](int i, int j, const CoverageAccumulator::Value& sum) {
      texels_[static_cast<size_t>(j) * size_.x() + i] = sum.cast<float>();
    });
  });
}

void CausticSlice::rasterizeRow(const BeamLattice& beams, int j, double distance, double fluxScale,
                                std::span<CoverageAccumulator::Value> previousDensities,
                                CoverageAccumulator& coverage) const {
  struct Corner {
    Vec2 position;
    CoverageAccumulator::Value value;
  };
  const auto projectCorner = [&](int i, int row) -> Corner {
    const BeamLattice::Vertex& vertex = beams.at(i, row);
    return {(vertex.start.cast<double>() + vertex.slopeOffset.cast<double>() * distance).array() *
                texelsPerMetre_,
            (vertex.flux * CausticTexel(1, vertex.slopeOffset.x(), vertex.slopeOffset.y(), vertex.height))
                .cast<double>()};
  };
  // Past a fold a triangle's winding flips, and its area and its edges both change sign.
  const auto computeDensity = [&](const Corner& a, const Corner& b,
                                  const Corner& c) -> CoverageAccumulator::Value {
    const Vec2 ab = b.position - a.position;
    const Vec2 ac = c.position - a.position;
    const double twiceArea = ab.x() * ac.y() - ab.y() * ac.x();
    return (a.value + b.value + c.value) *
           (std::abs(twiceArea) > 1e-9 * fluxScale ? 2 * fluxScale / (3 * twiceArea) : 0);
  };

  if (j + 1 == beams.vertexCount.y()) {
    for (int i = 1; i < beams.vertexCount.x(); ++i) {
      coverage.addEdge(projectCorner(i, j).position, projectCorner(i - 1, j).position, previousDensities[i]);
    }
    return;
  }
  Corner low = projectCorner(0, j);
  Corner high = projectCorner(0, j + 1);
  CoverageAccumulator::Value leftDensity = CoverageAccumulator::Value::Zero();
  for (int i = 1; i < beams.vertexCount.x(); ++i) {
    const Corner nextLow = projectCorner(i, j);
    const Corner nextHigh = projectCorner(i, j + 1);
    const CoverageAccumulator::Value first = computeDensity(low, nextLow, high);
    const CoverageAccumulator::Value second = computeDensity(nextLow, nextHigh, high);
    coverage.addEdge(high.position, low.position, first - leftDensity);
    coverage.addEdge(low.position, nextLow.position, first - previousDensities[i]);
    coverage.addEdge(nextLow.position, high.position, first - second);
    previousDensities[i] = second;
    low = nextLow;
    high = nextHigh;
    leftDensity = second;
  }
  coverage.addEdge(low.position, high.position, leftDensity);
}

}  // namespace tarn
