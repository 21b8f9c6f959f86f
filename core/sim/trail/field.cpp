#include "core/sim/trail/field.h"

#include "core/kernels/quantize.h"

namespace tarn {

template <class Real>
TrailField<Real>::TrailField(const Scene& scene, const Kernels& kernels, int channelCount)
    : scene_(scene),
      kernels_(kernels),
      channelCount_(channelCount),
      grids_{BasicGrid<Real>(scene.trail.grid.resolution * Size2(1, channelCount)),
             BasicGrid<Real>(scene.trail.grid.resolution * Size2(1, channelCount))},
      zeroRow_({grids_[0].width(), 1}) {}

template <class Real>
void TrailField<Real>::load(const Image& channels) {
  const int height = channels.height();
  activeRows_ = {0, height};
  for (int j = 0; j < grids_[0].height(); ++j) {
    std::ranges::copy(channels[j / height].row(j % height), grids_[0].row(j).begin());
  }
}

template <class Real>
GridView<const Real> TrailField<Real>::getChannel(int channelIndex) const {
  GridView<const Real> plane = grids_[0].getConstView();
  plane.height /= channelCount_;
  plane.origin += channelIndex * plane.height * plane.stride;
  return plane;
}

template <class Real>
void TrailField<Real>::advance(int64_t firstStep, int64_t lastStep, const BuoyancySolver* buoyancySolver) {
  while (firstStep <= lastStep) {
    const int stepCount = buildPatches(
        std::span(patches_.data(), lastStep - firstStep + 1), [&](int n, Patches<StampTile>& patches) {
          rasterizeStamps(getStepPoses(scene_, firstStep + n, buoyancySolver), patches);
        });
    std::array<TrailScrollJob<Real>, kMaxBatchSteps> jobs;
    TemporalBlockScheduler scheduler{.size = scene_.trail.grid.resolution,
                                     .updateCount = stepCount,
                                     .stencilRadius = 1,
                                     .isPeriodic = false,
                                     .bytesPerTexel = 2 * channelCount_ * static_cast<int>(sizeof(Real))};
    for (int n = 0; n < stepCount; ++n) {
      jobs[n] = prepareScrollJob(firstStep + n);
      scheduler.stencilRadius = std::max({scheduler.stencilRadius, -jobs[n].shiftY, jobs[n].shiftY + 1});
      expandActiveRows(jobs[n], patches_[n]);
    }
    if (scheduler.size.y() = activeRows_.end - activeRows_.begin; scheduler.size.y() > 0) {
      scheduler.run([&](int n, Range rows) {
        updateRows(jobs[n], patches_[n], {activeRows_.begin + rows.begin, activeRows_.begin + rows.end});
      });
    }
    trimActiveRows();
    firstStep += stepCount;
  }
}

template <class Real>
void TrailField<Real>::expandActiveRows(const TrailScrollJob<Real>& job, const Patches<StampTile>& patches) {
  const int height = job.next.height;
  const auto includeRows = [&](Range rows) {
    if (activeRows_.begin < activeRows_.end) {
      rows = {std::min(rows.begin, activeRows_.begin), std::max(rows.end, activeRows_.end)};
    }
    activeRows_ = {std::max(0, rows.begin), std::min(height, rows.end)};
  };
  if (activeRows_.begin < activeRows_.end) {
    includeRows({activeRows_.begin - job.shiftY - (job.weightY != 0 ? 1 : 0), activeRows_.end - job.shiftY});
  }
  patches.forEachIn({0, height}, [&](const auto& /*patch*/, Range rows) { includeRows(rows); });
  if (kernels::quantizeValue(scene_.trail.format, Real{0}) != 0) includeRows({0, height});
}

template <class Real>
void TrailField<Real>::trimActiveRows() {
  const int height = grids_[0].height() / channelCount_;
  const auto tryClearRow = [&](int j) {
    for (int row = j; row < grids_[0].height(); row += height) {
      const auto isNonZero = [](Real value) { return value != 0 || std::signbit(value); };
      if (std::ranges::any_of(grids_[0].row(row), isNonZero)) return false;
    }
    for (int row = j; row < grids_[0].height(); row += height) std::ranges::fill(grids_[1].row(row), Real{0});
    return true;
  };
  while (activeRows_.begin < activeRows_.end && tryClearRow(activeRows_.begin)) ++activeRows_.begin;
  while (activeRows_.begin < activeRows_.end && tryClearRow(activeRows_.end - 1)) --activeRows_.end;
}

template <class Real>
void TrailField<Real>::rasterizeStamps(const StepPoses& poses, Patches<StampTile>& patches) const {
  const GridDomain window = getTrailWindow(scene_, poses.step);
  const std::vector<Stamp> stamps = collectStamps(scene_, poses);
  TileBins bins = binStamps(stamps, window);
  patches.assign(bins.buildTiles(), [&](const Tile& tile, StampTile& values) {
    const StampCoverage stampCoverage =
        computeStampCoverage(kernels_, stamps, tile.items[0], window, tile.rect);
    std::ranges::copy(stampCoverage.strengths.values, values.strengths.values.begin());
    if (channelCount_ == 1) return;
    const TileCenters centers(window, tile.rect);
    forEachTexel(tile.rect, [&](int i, int j) {
      const Stamp* stamp = stampCoverage.getSample(i, j, stamps).stamp;
      if (stamp == nullptr) return;
      const Vec2 direction = (centers(i, j) - stamp->center).normalized() * values.strengths(i, j);
      values.directionsX(i, j) = static_cast<Real>(direction.x());
      values.directionsY(i, j) = static_cast<Real>(direction.y());
    });
  });
}

template <class Real>
TrailScrollJob<Real> TrailField<Real>::prepareScrollJob(int64_t step) {
  const Size2& size = scene_.trail.grid.resolution;
  const Eigen::Array2d texels = getTrailScroll(scene_, step) - getTrailScroll(scene_, step - 1);
  const Eigen::Array2d maxShift = (size + 1).cast<double>();
  const Size2 integerShift = texels.floor().min(maxShift).max(-maxShift).cast<int>();
  const Eigen::Array2<Real> fractionalShift = (texels - texels.floor()).cast<Real>();
  const GridView<const Real> previous = grids_[0].getConstView();
  if (!texels.isZero(0)) std::swap(grids_[0], grids_[1]);  // A stationary window fades in place.
  TrailScrollJob<Real> job{.previous = previous,
                           .next = grids_[0].getView(),
                           .channelCount = channelCount_,
                           .zeroRow = zeroRow_.getConstView().origin,
                           .shiftX = integerShift.x(),
                           .shiftY = integerShift.y(),
                           .weightX = fractionalShift.x(),
                           .weightY = fractionalShift.y(),
                           .fade = static_cast<Real>(scene_.trail.fade)};
  job.previous.height = job.next.height = size.y();
  return job;
}

template <class Real>
void TrailField<Real>::updateRows(const TrailScrollJob<Real>& job, const Patches<StampTile>& patches,
                                  Range rows) const {
  getStateKernels<Real>(kernels_).scrollTrail(job, rows);
  const GridView<Real>& next = job.next;
  const auto getRow = [&](int channel, int j) {
    return next.origin + (channel * next.height + j) * next.stride;
  };
  patches.forEachIn(rows, [&](const auto& patch, Range overlap) {
    if (channelCount_ == 1) {
      return getStateKernels<Real>(kernels_).addStamps(patch.getRows(next, overlap, patch.values.strengths));
    }
    forEachTexel(
        {{patch.rect.begin.x(), overlap.begin}, {patch.rect.end.x(), overlap.end}}, [&](int i, int j) {
          const Real strength = patch.values.strengths(i, j);
          if (strength == 0 || square(strength) < square(getRow(0, j)[i]) + square(getRow(1, j)[i])) {
            return;
          }
          getRow(0, j)[i] = patch.values.directionsX(i, j);
          getRow(1, j)[i] = patch.values.directionsY(i, j);
        });
  });
  if (channelCount_ == 1 && isQuantized(scene_.trail.format.storage)) {
    getStateKernels<Real>(kernels_).quantizeRows(next, rows, scene_.trail.format);
  }

  // The next step reads the padding as the values outside the window.
  for (int c = 0; c < channelCount_ && next.width % kMaxLanes != 0; ++c) {
    for (int j = rows.begin; j < rows.end; ++j) {
      std::fill(getRow(c, j) + next.width, getRow(c, j) + getPaddedWidth(next.width), Real{0});
    }
  }
}

template class TrailField<float>;
template class TrailField<double>;

}  // namespace tarn
