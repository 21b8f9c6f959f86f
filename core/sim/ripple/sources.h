#pragma once

#include <bitset>
#include <map>

#include "core/sim/depth_camera.h"
#include "core/sim/patches.h"
#include "core/sim/step_poses.h"
#include "core/sim/waterfall/ripple_source.h"

namespace tarn {

/// One step's source terms for one tile of the ripples.
template <class Real>
struct SourceTile {
  TileValues<Real> currentDelta;
  TileValues<Real> previousDelta;  ///< Undefined unless `hasPreviousDelta`.
  bool hasPreviousDelta;
  /// Texels inside a moving obstacle. Their heights are set to `currentDelta`, not incremented by it.
  std::bitset<size_t{kTileSide} * kTileSide> pinned;
};

/// Returns the camera under the surface. Obstacles are the actors inside which its rays start.
DepthCamera createCaptureCamera(const Scene& scene);

/// The ripple sources of a step: the capture of moving actors, drops, rain, waterfalls and trails.
template <class Real>
class RippleSources {
 public:
  RippleSources(const Scene& scene, const Kernels& kernels);

  /// Returns false if `firstStep` to `lastStep` are guaranteed to have no sources.
  [[nodiscard]] bool canEmit(int64_t firstStep, int64_t lastStep) const;

  /// Returns the step's individual drops, raindrops and waterfall drops.
  [[nodiscard]] std::vector<Drop> collectDrops(const StepPoses& poses, const GridDomain& window) const;

  void emitPatches(const StepPoses& poses, const GridDomain& window,
                   Patches<SourceTile<Real>>& patches) const;

  /// Returns the capture mask of a step, including static actors.
  [[nodiscard]] Grid computeCaptureMask(const StepPoses& poses, const GridDomain& window) const;

 private:
  void addCapture(const DepthTile& depthTile, SourceTile<Real>& sourceTile) const;
  void pinObstacleTexels(const DepthTile& depthTile, SourceTile<Real>& sourceTile) const;

  const Scene& scene_;
  const RippleSettings& settings_;
  const Kernels& kernels_;
  DepthCamera camera_;
  bool isCaptureActive_;
  bool hasMovingObstacles_;
  std::vector<WaterfallRippleSource> waterfallSources_;
  std::multimap<int64_t, Drop> dropsByStep_;
};

}  // namespace tarn
