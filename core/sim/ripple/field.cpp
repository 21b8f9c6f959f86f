#include "core/sim/ripple/field.h"

#include "core/base/profile.h"
#include "core/kernels/boundary.h"
#include "core/kernels/quantize.h"
#include "core/scene/solver.h"

namespace tarn {
namespace {

/// Calls `visit(i, j)` for the pinned texels of `patch` within `rows`.
template <class Patch, class Visit>
void forEachPinnedTexel(const Patch& patch, Range rows, Visit visit) {
  if (patch.values.pinned.none()) return;
  forEachTexel({{patch.rect.begin.x(), rows.begin}, {patch.rect.end.x(), rows.end}}, [&](int i, int j) {
    if (patch.values.pinned[TileValues<bool>::getIndex(i, j)]) visit(i, j);
  });
}

}  // namespace

TemporalBlockScheduler createRippleScheduler(const RippleSettings& settings, int stepCount) {
  const int gridCount =
      2 + (settings.solver == Solver::Velocity ? 1 : 0) + (settings.solver == Solver::Shallow ? 2 : 0);
  return {.size = settings.grid.resolution,
          .updateCount = stepCount * settings.substeps,
          .stencilRadius = settings.tapStride,
          .isPeriodic = settings.boundary == Boundary::Wrap,
          .bytesPerTexel = gridCount * getRealSize(settings.format)};
}

template <class Real>
RippleField<Real>::RippleField(const Scene& scene, const Kernels& kernels, const GridDomain& window)
    : scene_(scene),
      settings_(scene.ripple),
      kernels_(getStateKernels<Real>(kernels)),
      sources_(scene, kernels),
      medium_(scene, kernels, window),
      heights_{BasicGrid<Real>(window.resolution), BasicGrid<Real>(window.resolution)},
      velocities_(settings_.solver == Solver::Velocity ? window.resolution : Size2::Zero()),
      zeroRow_({window.resolution.x(), 1}) {
  if (settings_.solver == Solver::Deep) deepWater_.emplace(settings_, scene.time.stepRate, kernels_);
  if (settings_.initial) load((*settings_.initial)[0], (*settings_.initial)[0], nullptr);
}

template <class Real>
void RippleField<Real>::load(const Grid& current, const Grid& previous, const Grid* velocities) {
  parallelForRows(current.size(), 4, [&](Range rows) {
    const auto storeGrid = [&](const Grid& source, BasicGrid<Real>& destination) {
      for (int j = rows.begin; j < rows.end; ++j) {
        std::ranges::transform(source.row(j), destination.row(j).begin(), [](float value) {
          return std::abs(value) < std::numeric_limits<float>::min() ? std::copysign(0.0F, value) : value;
        });
      }
      kernels_.quantizeRows(destination.getView(), rows, settings_.format);
    };
    storeGrid(current, heights_[0]);
    storeGrid(previous, heights_[1]);
    if (velocities != nullptr && settings_.solver == Solver::Velocity) storeGrid(*velocities, velocities_);
    fillBoundary(heights_[0].getView(), rows);
  });
}

template <class Real>
void RippleField<Real>::moveTo(const GridDomain& window, const Size2& shift) {
  parallelFor(3, [&](int gridIndex) { (gridIndex < 2 ? heights_[gridIndex] : velocities_).scroll(shift); });
  fillBoundary(heights_[0].getView(), {0, window.resolution.y()});
  medium_.moveTo(window, shift);
}

template <class Real>
void RippleField<Real>::advance(int64_t firstStep, int64_t lastStep, const GridDomain& window,
                                const BuoyancySolver* buoyancySolver) {
  while (firstStep <= lastStep) {
    auto stepCount = static_cast<int>(lastStep - firstStep + 1);
    const bool hasSources = sources_.canEmit(firstStep, lastStep);
    if (hasSources) {
      const ScopedTimer stopwatch("ripple sources");
      stepCount = buildPatches(std::span(patches_.data(), stepCount), [&](int n, StepPatches& patches) {
        sources_.emitPatches(getStepPoses(scene_, firstStep + n, buoyancySolver), window, patches);
      });
    }
    runUpdates(stepCount, hasSources);
    firstStep += stepCount;
  }
}

template <class Real>
void RippleField<Real>::applySources(const StepPoses& poses, const GridDomain& window) {
  sources_.emitPatches(poses, window, patches_[0]);
  parallelForRows(window.resolution, 1, [&](Range rows) {
    applySourcesToCurrent(patches_[0], heights_[0].getView(), rows, /*addSources=*/true);
    applySourcesToPrevious(patches_[0], heights_[1].getView(), rows, /*addSources=*/true);
  });
}

template <class Real>
void RippleField<Real>::runUpdates(int stepCount, bool hasSources) {
  const TemporalBlockScheduler scheduler = createRippleScheduler(settings_, stepCount);
  const int substeps = settings_.substeps;
  std::array jobs{createUpdateJob(heights_[0], heights_[1]), createUpdateJob(heights_[1], heights_[0])};

  // A step's sources are added to the current heights as soon as the preceding update has written them, and
  // to the previous heights only after the neighbouring rows have finished reading those.
  const auto updateRows = [&](int updateIndex, Range rows) {
    const RippleUpdateJob<Real>& job = jobs[updateIndex % 2];
    if (hasSources) {
      applySourcesToPrevious(patches_[updateIndex / substeps], job.next, rows, updateIndex % substeps == 0);
    }
    kernels_.updateRipples(job, rows);
    if (const int next = updateIndex + 1; hasSources && next < scheduler.updateCount) {
      applySourcesToCurrent(patches_[next / substeps], job.next, rows, next % substeps == 0);
    }
  };
  if (hasSources) {
    parallelForRows({1, scheduler.size.y()},
                    static_cast<double>(patches_[0].getByteCount()) / scheduler.size.y() / 16,
                    [&](Range rows) {
                      applySourcesToCurrent(patches_[0], heights_[0].getView(), rows, /*addSources=*/true);
                    });
  }
  if (deepWater_) {  // Every row depends on every other.
    for (int updateIndex = 0; updateIndex < scheduler.updateCount; ++updateIndex) {
      jobs[updateIndex % 2].acceleration =
          deepWater_->computeAcceleration(jobs[updateIndex % 2].heights.values);
      parallelForRows(scheduler.size, 1, [&](Range rows) { updateRows(updateIndex, rows); });
    }
  } else {
    scheduler.run(std::cref(updateRows));
  }
  if (scheduler.updateCount % 2 == 1) std::swap(heights_[0], heights_[1]);
}

template <class Real>
Stencil<Real> RippleField<Real>::createStencil(const BasicGrid<Real>& heights, int radius) const {
  return {heights.getConstView(), zeroRow_.getConstView().origin, settings_.boundary, radius};
}

template <class Real>
RippleUpdateJob<Real> RippleField<Real>::createUpdateJob(const BasicGrid<Real>& heights,
                                                         BasicGrid<Real>& next) {
  const double damping = getDampingPerUpdate(settings_);
  RippleUpdateJob<Real> job{};
  job.heights = createStencil(heights, settings_.tapStride);
  job.next = next.getView();
  job.velocities = velocities_.getView().origin;
  job.solver = settings_.solver;
  job.format = settings_.format;
  job.c2 = static_cast<Real>(settings_.c2);
  job.damping = static_cast<Real>(isPhysical(settings_.solver) ? std::sqrt(damping) : damping);
  job.clampsNegative = settings_.clampNegative;
  medium_.bindGrids(job);
  return job;
}

template <class Real>
void RippleField<Real>::applySourcesToCurrent(const StepPatches& patches, GridView<Real> heights, Range rows,
                                              bool addSources) const {
  patches.forEachIn(rows, [&](const auto& patch, Range overlap) {
    if (addSources) {
      kernels_.addSources(patch.getRows(heights, overlap, patch.values.currentDelta), settings_.format);
    }
    forEachPinnedTexel(patch, overlap, [&](int i, int j) {
      heights.origin[j * heights.stride + i] =
          kernels::quantizeValue(settings_.format, patch.values.currentDelta(i, j));
    });
    if (patch.rect.begin.x() == 0 || patch.rect.end.x() + kMaxStencilRadius > heights.width) {
      fillBoundary(heights, overlap);
    }
  });
}

template <class Real>
void RippleField<Real>::applySourcesToPrevious(const StepPatches& patches, GridView<Real> heights, Range rows,
                                               bool addSources) {
  patches.forEachIn(rows, [&](const auto& patch, Range overlap) {
    if (addSources && patch.values.hasPreviousDelta) {
      kernels_.addSources(patch.getRows(heights, overlap, patch.values.previousDelta), settings_.format);
    }
    forEachPinnedTexel(patch, overlap, [&](int i, int j) {
      heights.origin[j * heights.stride + i] =
          kernels::quantizeValue(settings_.format, patch.values.currentDelta(i, j));
      if (settings_.solver == Solver::Velocity) velocities_(i, j) = 0;
    });
  });
}

template <class Real>
void RippleField<Real>::fillBoundary(GridView<Real> heights, Range rows) const {
  kernels::fillBoundaryColumns(heights, rows, settings_.boundary, settings_.tapStride);
}

template <class Real>
Grid RippleField<Real>::computeVelocities() const {
  if (settings_.solver == Solver::Velocity) return copyAsFloats(velocities_.getConstView());
  return combineGrids(getCurrent(), getPrevious(), std::minus());
}

template <class Real>
Image RippleField<Real>::computeNormals() const {
  const auto allocateGrid = [&] { return BasicGrid<Real>(getCurrent().size(), Fill::Uninitialized); };
  std::array normals{allocateGrid(), allocateGrid(), allocateGrid()};
  const Eigen::Vector2<Real> span = (2 * settings_.grid.getTexelSize()).cast<Real>();
  const RippleNormalsJob<Real> job{.heights = createStencil(getCurrent(), 1),
                                   .heightScale = static_cast<Real>(settings_.heightScale),
                                   .spanX = span.x(),
                                   .spanY = span.y(),
                                   .x = normals[0].getView().origin,
                                   .y = normals[1].getView().origin,
                                   .z = normals[2].getView().origin};
  parallelForRows(getCurrent().size(), 8, [&](Range rows) { kernels_.computeRippleNormals(job, rows); });
  std::vector<Grid> channels;
  for (int c = 0; c < 3; ++c) {
    if constexpr (std::is_same_v<Real, float>) {
      channels.push_back(std::move(normals[c]));
    } else {
      channels.push_back(copyAsFloats(normals[c].getConstView()));
    }
  }
  return Image(std::move(channels));
}

template class RippleField<float>;
template class RippleField<double>;

}  // namespace tarn
