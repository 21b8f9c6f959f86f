#pragma once

#include "core/sim/precision.h"
#include "core/sim/ripple/deep_water.h"
#include "core/sim/ripple/medium.h"
#include "core/sim/ripple/sources.h"
#include "core/sim/temporal_block_scheduler.h"

namespace tarn {

/// The grids of a ripple solver, in floats or in doubles, and the order in which a step changes them.
template <class Real>
class RippleField {
 public:
  RippleField(const Scene& scene, const Kernels& kernels, const GridDomain& window);

  /// Loads the values as given. Only the velocity solver uses `velocities`.
  void load(const Grid& current, const Grid& previous, const Grid* velocities);

  /// Moves the window by `shift` whole texels.
  void moveTo(const GridDomain& window, const Size2& shift);

  /// Simulates `firstStep` to `lastStep` inclusive, at most `kMaxBatchSteps` steps, in a stationary window.
  void advance(int64_t firstStep, int64_t lastStep, const GridDomain& window,
               const BuoyancySolver* buoyancySolver);

  /// The two halves of one step.
  void applySources(const StepPoses& poses, const GridDomain& window);
  void solve() { runUpdates(1, /*hasSources=*/false); }

  void archive(Archive& archive) {
    archive(heights_[0], heights_[1], velocities_);
    medium_.archive(archive);
  }

  [[nodiscard]] const BasicGrid<Real>& getCurrent() const { return heights_[0]; }
  [[nodiscard]] const BasicGrid<Real>& getPrevious() const { return heights_[1]; }
  /// Returns the height change per update.
  [[nodiscard]] Grid computeVelocities() const;
  [[nodiscard]] Image computeNormals() const;

 private:
  using StepPatches = Patches<SourceTile<Real>>;

  void runUpdates(int stepCount, bool hasSources);
  [[nodiscard]] Stencil<Real> createStencil(const BasicGrid<Real>& heights, int radius) const;
  [[nodiscard]] RippleUpdateJob<Real> createUpdateJob(const BasicGrid<Real>& heights, BasicGrid<Real>& next);
  /// `addSources` is false between the updates of one step, when only obstacles apply.
  void applySourcesToCurrent(const StepPatches& patches, GridView<Real> heights, Range rows,
                             bool addSources) const;
  void applySourcesToPrevious(const StepPatches& patches, GridView<Real> heights, Range rows,
                              bool addSources);
  void fillBoundary(GridView<Real> heights, Range rows) const;

  const Scene& scene_;
  const RippleSettings& settings_;
  const StateKernels<Real>& kernels_;
  RippleSources<Real> sources_;
  RippleMedium<Real> medium_;
  std::optional<DeepWater<Real>> deepWater_;
  std::array<BasicGrid<Real>, 2> heights_;
  BasicGrid<Real> velocities_;  ///< Empty except for the velocity solver.
  BasicGrid<Real> zeroRow_;
  std::array<StepPatches, kMaxBatchSteps> patches_;
};

/// Returns the solver's scheduler for `stepCount` steps.
TemporalBlockScheduler createRippleScheduler(const RippleSettings& settings, int stepCount);

}  // namespace tarn
