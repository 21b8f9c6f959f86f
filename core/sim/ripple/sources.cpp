#include "core/sim/ripple/sources.h"

#include "core/base/trig.h"
#include "core/kernels/capture.h"
#include "core/sim/rain.h"
#include "core/sim/trail/stamps.h"

namespace tarn {
namespace {

// The kinds of item in a tile.
constexpr int kDropItems = 0;
constexpr int kShapeItems = 1;
constexpr int kStampItems = 2;

/// Actors that are not sources matter only where they occlude other actors.
void binShapes(const DepthCamera::View& view, bool hasMovingObstacles, const GridDomain& window,
               TileBins& bins) {
  const auto isSource = [&](int n) {
    return view[n].isMoving() || (hasMovingObstacles && view.isAnimated(n));
  };
  for (int n = 0; n < view.getShapeCount(); ++n) {
    if (isSource(n)) bins.add(n, window.getCoveringRect(view[n].footprint), kShapeItems);
  }
  for (int n = 0; n < view.getShapeCount(); ++n) {
    if (!isSource(n)) bins.addWhereOccupied(n, window.getCoveringRect(view[n].footprint), kShapeItems);
  }
}

TexelRect getDropRect(const Drop& drop, const GridDomain& window) {
  return window.getCoveringRect(drop.position, drop.shape.radius);
}

template <class Real>
void addDrop(const Drop& drop, const GridDomain& window, const TexelRect& tile,
             SourceTile<Real>& sourceTile) {
  forEachTexel(tile & getDropRect(drop, window), [&](int i, int j) {
    const double normalizedDistance =
        (window.getTexelCenter(i, j) - drop.position).norm() / drop.shape.radius;
    if (normalizedDistance >= 1) return;
    const auto height =
        static_cast<Real>(drop.shape.strength * (1 + computeSinCosTurns(normalizedDistance / 2).cos) / 2);
    sourceTile.currentDelta(i, j) += height;
    if (drop.shape.target == DropTarget::Both) sourceTile.previousDelta(i, j) += height;
  });
}

}  // namespace

DepthCamera createCaptureCamera(const Scene& scene) {
  return {scene, scene.water.level - scene.ripple.capture.offset, scene.ripple.capture.range};
}

template <class Real>
RippleSources<Real>::RippleSources(const Scene& scene, const Kernels& kernels)
    : scene_(scene),
      settings_(scene.ripple),
      kernels_(kernels),
      camera_(createCaptureCamera(scene)),
      isCaptureActive_(settings_.capture.enabled && camera_.hasAnimatedActors()),
      hasMovingObstacles_(settings_.obstacles == ObstacleMode::All && camera_.hasAnimatedActors()) {
  for (const Drop& drop : settings_.drops) dropsByStep_.emplace(scene.time.getNearestStep(drop.time), drop);
  for (const Waterfall& waterfall : scene.waterfalls) {
    if (waterfall.isTouchingWater(scene.water.level)) waterfallSources_.emplace_back(scene, waterfall);
  }
}

template <class Real>
bool RippleSources<Real>::canEmit(int64_t firstStep, int64_t lastStep) const {
  return isCaptureActive_ || hasMovingObstacles_ || settings_.rain || !waterfallSources_.empty() ||
         scene_.trail.rippleGain != 0 ||
         dropsByStep_.lower_bound(firstStep) != dropsByStep_.upper_bound(lastStep);
}

template <class Real>
std::vector<Drop> RippleSources<Real>::collectDrops(const StepPoses& poses, const GridDomain& window) const {
  std::vector<Drop> drops;
  const auto [first, last] = dropsByStep_.equal_range(poses.step);
  std::transform(first, last, std::back_inserter(drops), [](const auto& entry) { return entry.second; });
  if (const std::optional<Rain>& rain = settings_.rain) {
    forEachRaindrop(*rain, scene_.time, poses.step, [&](double time, const Vec2& random) {
      drops.push_back(
          {time, window.center + (random - Vec2(0.5, 0.5)).cwiseProduct(window.size), rain->shape});
    });
  }
  for (const WaterfallRippleSource& source : waterfallSources_) source.addDrops(poses, drops);
  return drops;
}

template <class Real>
void RippleSources<Real>::addCapture(const DepthTile& depthTile, SourceTile<Real>& sourceTile) const {
  const auto accumulateCapture = [&](TileValues<Real>& sum) {
    getStateKernels<Real>(kernels_).addCapture({.depths = depthTile.depths.values.data(),
                                                .speeds = depthTile.speeds.values.data(),
                                                .rows = depthTile.rows,
                                                .range = static_cast<Real>(settings_.capture.range),
                                                .gain = static_cast<Real>(settings_.capture.gain),
                                                .format = settings_.capture.format,
                                                .sum = sum.values.data()});
  };
  accumulateCapture(sourceTile.currentDelta);
  if (isPhysical(settings_.solver)) accumulateCapture(sourceTile.previousDelta);
}

template <class Real>
void RippleSources<Real>::pinObstacleTexels(const DepthTile& depthTile, SourceTile<Real>& sourceTile) const {
  constexpr double kEquivalentCaptureSteps =
      30;  // Pinned at this height, an obstacle leaves about its unpinned wake.
  const double heightPerSpeed = isCaptureActive_ ? kEquivalentCaptureSteps * settings_.capture.gain : 0;
  for (int n = depthTile.rows.begin * kTileSide; n < depthTile.rows.end * kTileSide; ++n) {
    if (depthTile.depths.values[n] != 0) continue;
    sourceTile.pinned.set(n);
    sourceTile.currentDelta.values[n] = static_cast<Real>(heightPerSpeed * depthTile.speeds.values[n]);
  }
}

template <class Real>
void RippleSources<Real>::emitPatches(const StepPoses& poses, const GridDomain& window,
                                      Patches<SourceTile<Real>>& patches) const {
  const std::vector<Drop> drops = collectDrops(poses, window);
  const auto trailGain = static_cast<Real>(scene_.trail.rippleGain);
  const std::vector<Stamp> stamps = trailGain != 0 ? collectStamps(scene_, poses) : std::vector<Stamp>();
  const DepthCamera::View view = isCaptureActive_ || hasMovingObstacles_
                                     ? camera_.createView(poses.current, poses.previous)
                                     : DepthCamera::View({}, {});

  TileBins bins(window.resolution);
  for (int n = 0; n < std::ssize(drops); ++n) bins.add(n, getDropRect(drops[n], window), kDropItems);
  for (int n = 0; n < std::ssize(stamps); ++n) bins.add(n, stamps[n].getTexelRect(window), kStampItems);
  binShapes(view, hasMovingObstacles_, window, bins);

  patches.assign(bins.buildTiles(), [&](const Tile& tile, SourceTile<Real>& sourceTile) {
    sourceTile.hasPreviousDelta = !tile.items[kDropItems].empty() || isPhysical(settings_.solver);
    sourceTile.currentDelta.values.fill(0);
    if (sourceTile.hasPreviousDelta) sourceTile.previousDelta.values.fill(0);
    for (const int drop : tile.items[kDropItems]) addDrop(drops[drop], window, tile.rect, sourceTile);
    if (!tile.items[kShapeItems].empty()) {
      const DepthTile depthTile = view.traceTile(kernels_, window, tile.rect, tile.items[kShapeItems]);
      if (isCaptureActive_) addCapture(depthTile, sourceTile);
      if (hasMovingObstacles_) pinObstacleTexels(depthTile, sourceTile);
    }
    if (tile.items[kStampItems].empty()) return;
    const StampCoverage coverage =
        computeStampCoverage(kernels_, stamps, tile.items[kStampItems], window, tile.rect);
    forEachTexel(tile.rect, [&](int i, int j) {
      const Real stampHeight = static_cast<Real>(coverage.strengths(i, j)) * trailGain;
      sourceTile.currentDelta(i, j) += stampHeight;
      if (isPhysical(settings_.solver)) sourceTile.previousDelta(i, j) += stampHeight;
    });
  });
}

template <class Real>
Grid RippleSources<Real>::computeCaptureMask(const StepPoses& poses, const GridDomain& window) const {
  const CaptureSettings& capture = settings_.capture;
  Grid mask(window.resolution);
  if (!capture.enabled) return mask;
  const auto evaluateMask = [&](double depth) {
    return static_cast<float>(kernels::quantizeValue(
        capture.format,
        kernels::computeCaptureMask(static_cast<Real>(depth), static_cast<Real>(capture.range))));
  };
  if (const float missValue = evaluateMask(capture.range); missValue != 0) mask.fill(missValue);
  camera_.createView(poses.current, poses.current)
      .forEachHit(kernels_, window, window.getFullRect(),
                  [&](int i, int j, double depth) { mask(i, j) = evaluateMask(depth); });
  return mask;
}

template class RippleSources<float>;
template class RippleSources<double>;

}  // namespace tarn
