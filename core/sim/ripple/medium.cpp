#include "core/sim/ripple/medium.h"

#include <atomic>

#include "core/base/parallel.h"
#include "core/base/texture.h"
#include "core/scene/solver.h"
#include "core/scene/terrain.h"
#include "core/sim/ripple/sources.h"

namespace tarn {
namespace {

bool hasObstacles(const RippleSettings& settings) {
  return settings.obstacles != ObstacleMode::None || settings.obstacleMask ||
         settings.solver == Solver::Shallow;
}

bool needsRetention(const RippleSettings& settings) {
  return hasObstacles(settings) || settings.absorbWidth > 0;
}

Size2 getSizeIfUsed(bool isUsed, const Size2& size) { return isUsed ? size : Size2::Zero(); }

/// Samples an image that covers the grid's initial position, clamping to its edges.
float sampleClampedImage(const GridDomain& grid, const Image& image, const Vec2& point) {
  return std::clamp(sampleBilinear(image[0], grid.toTexel(point, image.size())), 0.0F, 1.0F);
}

/// Returns metres, or infinity where there is no terrain.
double getDepthOverTerrain(const Scene& scene, const Vec2& point) {
  if (!scene.terrain || !scene.terrain->getBounds().contains(point)) return HUGE_VAL;
  return std::max(0.0, scene.water.level - scene.terrain->sampleHeight(point));
}

/// Returns the retained fraction for each texel along one axis. The loss grows as the square of the distance
/// into the sponge layer, since an abrupt loss would itself reflect: Cerjan and others, 1985.
template <class Real>
std::vector<Real> computeSpongeProfile(int count, const RippleSettings& settings, double stepRate) {
  constexpr double kAttenuation = 5;  // A round trip through the layer scales a wave by e^-5.
  const double width = settings.absorbWidth;
  const double wavelength = width * settings.grid.getTexelSize().x();
  const double speed = settings.solver == Solver::Deep ? std::sqrt(kGravity * wavelength / (2 * kPi)) / 2
                                                       : computeLongWaveSpeed(settings, stepRate);
  const double texelsPerUpdate = speed / (settings.grid.getTexelSize().x() * stepRate * settings.substeps);
  std::vector<Real> retention(count, 1);
  for (int n = 0; n < count && width > 0; ++n) {
    const double penetration = std::max(0.0, 1 - (std::min(n, count - 1 - n) + 0.5) / width);
    retention[n] =
        static_cast<Real>(1 / (1 + 1.5 * kAttenuation * texelsPerUpdate / width * square(penetration)));
  }
  return retention;
}

}  // namespace

template <class Real>
RippleMedium<Real>::RippleMedium(const Scene& scene, const Kernels& kernels, const GridDomain& window)
    : scene_(scene),
      settings_(scene.ripple),
      kernels_(kernels),
      obstacleCamera_(createCaptureCamera(scene)),
      bedCamera_(scene, scene.water.level, settings_.depth, [](const Actor&) { return true; }),
      openness_(getSizeIfUsed(hasObstacles(settings_), window.resolution)),
      depths_(getSizeIfUsed(settings_.solver == Solver::Shallow, window.resolution)),
      retention_(getSizeIfUsed(needsRetention(settings_), window.resolution)),
      westC2_(depths_.size()),
      southC2_(depths_.size() + Size2(0, 1)) {
  if (hasObstacles(settings_)) sampleScene(window, window.getFullRect());
  computeRetention();
  computeFaceCoefficients();
}

template <class Real>
void RippleMedium<Real>::moveTo(const GridDomain& window, const Size2& shift) {
  if (!hasObstacles(settings_)) return;
  parallelFor(2, [&](int gridIndex) { (gridIndex == 0 ? openness_ : depths_).scroll(shift); });
  for (int axis = 0; axis < 2; ++axis) {
    TexelRect exposedRect = window.getFullRect();
    if (shift[axis] > 0) {
      exposedRect.begin[axis] = exposedRect.end[axis] - shift[axis];
    } else {
      exposedRect.end[axis] = -shift[axis];
    }
    if (!exposedRect.empty()) sampleScene(window, exposedRect);
  }
  computeRetention();
  computeFaceCoefficients();
}

template <class Real>
void RippleMedium<Real>::sampleScene(const GridDomain& window, const TexelRect& area) {
  const bool isShallow = settings_.solver == Solver::Shallow;
  const auto sampleImage = [&](const std::shared_ptr<const Image>& image, int i, int j, float fallback) {
    return image ? sampleClampedImage(settings_.grid, *image, window.getTexelCenter(i, j)) : fallback;
  };
  parallelForRows(area.end - area.begin, 100, [&](Range rows) {
    forEachTexel({area.begin + Size2(0, rows.begin), {area.end.x(), area.begin.y() + rows.end}},
                 [&](int i, int j) {
                   const double waterDepth = getDepthOverTerrain(scene_, window.getTexelCenter(i, j));
                   openness_(i, j) = waterDepth > 0 ? 1 - sampleImage(settings_.obstacleMask, i, j, 0) : 0;
                   if (!isShallow) return;
                   depths_(i, j) = std::min(sampleImage(settings_.depthMap, i, j, 1) * openness_(i, j),
                                            static_cast<Real>(waterDepth / settings_.depth));
                   openness_(i, j) = depths_(i, j) > 0 ? 1 : 0;
                 });
  });
  if (isShallow) {
    bedCamera_.createStaticView().forEachHit(kernels_, window, area, [&](int i, int j, double depth) {
      depths_(i, j) = std::min(depths_(i, j), static_cast<Real>(depth / settings_.depth));
      if (depth == 0) openness_(i, j) = 0;
    });
  } else if (settings_.obstacles != ObstacleMode::None) {
    obstacleCamera_.createStaticView().forEachHit(kernels_, window, area, [&](int i, int j, double depth) {
      if (depth == 0) openness_(i, j) = 0;
    });
  }
}

template <class Real>
void RippleMedium<Real>::computeRetention() {
  if (!needsRetention(settings_)) return;
  const std::vector<Real> columns =
      computeSpongeProfile<Real>(retention_.width(), settings_, scene_.time.stepRate);
  const std::vector<Real> rows =
      computeSpongeProfile<Real>(retention_.height(), settings_, scene_.time.stepRate);
  std::atomic<bool> isLossless = true;
  parallelForRows(retention_.size(), 8, [&](Range band) {
    for (int j = band.begin; j < band.end; ++j) {
      const std::span<Real> retention = retention_.row(j);
      std::ranges::transform(columns, retention.begin(),
                             [rowFactor = rows[j]](Real columnFactor) { return columnFactor * rowFactor; });
      if (hasObstacles(settings_)) {
        std::ranges::transform(retention, openness_.row(j), retention.begin(), std::multiplies());
      }
      if (isLossless && std::ranges::min(retention) < 1) isLossless = false;
    }
  });
  isLossless_ = isLossless;
}

/// A face is as deep as the shallower texel beside it, so nothing flows onto dry land.
template <class Real>
void RippleMedium<Real>::computeFaceCoefficients() {
  if (settings_.solver != Solver::Shallow) return;
  const Eigen::Array2d texelSpeed =
      settings_.grid.getTexelSize() * (scene_.time.stepRate * settings_.substeps);
  const Eigen::Array<Real, 2, 1> maxC2 = (kGravity * settings_.depth / texelSpeed.square()).cast<Real>();
  const bool isPeriodic = settings_.boundary == Boundary::Wrap;
  const int width = depths_.width();
  const int height = depths_.height();
  const auto makeFaceFunction = [&](int axis) {
    return [c2 = maxC2[axis]](Real a, Real b) { return c2 * std::min(a, b); };
  };
  parallelForRows(southC2_.size(), 8, [&](Range rows) {
    for (int j = rows.begin; j < rows.end; ++j) {
      const auto getRow = [&](int n) {
        return depths_.row(isPeriodic ? (n + height) % height : std::clamp(n, 0, height - 1));
      };
      const std::span<const Real> row = getRow(j);
      std::ranges::transform(getRow(j - 1), row, southC2_.row(j).begin(), makeFaceFunction(1));
      if (j == height) continue;
      std::ranges::transform(row, row.subspan(1), &westC2_(1, j), makeFaceFunction(0));
      westC2_(0, j) = makeFaceFunction(0)(row.front(), isPeriodic ? row.back() : row.front());
      westC2_(width, j) = makeFaceFunction(0)(row.back(), isPeriodic ? row.front() : row.back());
    }
  });
}

template <class Real>
void RippleMedium<Real>::bindGrids(RippleUpdateJob<Real>& job) const {
  job.attenuation = isLossless_ ? nullptr : retention_.getConstView().origin;
  job.westC2 = westC2_.getConstView().origin;
  job.southC2 = southC2_.getConstView().origin;
}

template class RippleMedium<float>;
template class RippleMedium<double>;

int getRippleStateGridCount(const RippleSettings& settings) {
  const bool hasOwnGrids = settings.solver == Solver::Shallow || settings.solver == Solver::Deep;
  return 2 + (settings.solver == Solver::Velocity ? 1 : 0) + (hasOwnGrids ? 3 : 0) +
         (hasObstacles(settings) ? 1 : 0) + (needsRetention(settings) ? 1 : 0);
}

}  // namespace tarn
