#pragma once

#include "core/kernels/patch.h"
#include "core/kernels/quantize.h"
#include "core/kernels/stencil.h"

// The solvers of game water: leapfrog updates of the 2D wave equation. docs/solvers.md defines each.
namespace tarn::kernels {

/// Calls `callback(rule)`, where `rule(taps, previous)` returns the next height before quantisation.
/// `attenuate(taps, value)` scales a value by the attenuation factor of obstacles and sponge layers.
template <class V, class Attenuate, class Callback>
void dispatchHeightRule(const RippleUpdateJob<LaneScalar<V>>& job, Attenuate attenuate, Callback callback) {
  const V c2(job.c2);
  const V damping(job.damping);
  // For the physical solvers, which damp every wave equally and so preserve its speed.
  const auto applyDampedUpdate = [=](const Taps<V>& h, V previous, V acceleration) {
    return (subtractFromTwice(h.center, attenuate(h, previous) * damping) + acceleration) * damping;
  };
  switch (job.solver) {
    case Solver::Classic:  // At the stability limit, where the centre tap cancels.
      return callback([=, half = damping * V(0.5F)](const Taps<V>& h, V previous) {
        return subtractScaled<2>(h.sumEdges(), attenuate(h, previous)) * half;
      });
    case Solver::Courant: {
      const auto rule = [=](const Taps<V>& h, V previous) {
        return (subtractFromTwice(h.center, attenuate(h, previous)) +
                c2 * subtractScaled<4>(h.sumEdges(), h.center)) *
               damping;
      };
      if (!job.clampsNegative) return callback(rule);
      return callback([=](const Taps<V>& h, V previous) { return maxExact(V(0.0F), rule(h, previous)); });
    }
    case Solver::NinePoint:  // Its leading error is the same in every direction: Patra and Karttunen, 2006.
      return callback([=, sixth = divideExact(c2, V(6.0F))](const Taps<V>& h, V previous) {
        const V laplacian = subtractScaled<-4>(h.cornerSum, h.sumEdges()) - V(20.0F) * h.center;
        return (subtractFromTwice(h.center, attenuate(h, previous)) + sixth * laplacian) * damping;
      });
    case Solver::Shallow:
      return callback([=, west = job.westC2, south = job.southC2, stride = job.next.stride](const Taps<V>& h,
                                                                                            V previous) {
        const auto computeFlux = [&](const LaneScalar<V>* face, V neighbor) {
          return loadLanes<V>(face + h.index) * (neighbor - h.center);
        };
        return applyDampedUpdate(h, previous,
                                 (computeFlux(west, h.left) + computeFlux(west + 1, h.right)) +
                                     (computeFlux(south, h.down) + computeFlux(south + stride, h.up)));
      });
    default:
      return callback([=, acceleration = job.acceleration](const Taps<V>& h, V previous) {
        return applyDampedUpdate(h, previous, loadLanes<V>(acceleration + h.index));
      });
  }
}

/// Each texel needs only its own previous height, so the next height overwrites it: two grids, not three.
template <class V, class Quantize, class Attenuate>
void updateHeights(const RippleUpdateJob<LaneScalar<V>>& job, Range rows, Quantize quantize,
                   Attenuate attenuate) {
  LaneScalar<V>* const next = job.next.origin;
  dispatchHeightRule<V>(job, attenuate, [&](auto rule) {
    applyStencil<V>(
        job.heights, rows,
        [=](const Taps<V>& h) { return quantize(attenuate(h, rule(h, loadLanes<V>(next + h.index)))); },
        [=](ptrdiff_t index, V height) { storeLanes(next + index, height); });
  });
}

template <class V, class Quantize, class Attenuate>
void updateVelocities(const RippleUpdateJob<LaneScalar<V>>& job, Range rows, Quantize quantize,
                      Attenuate attenuate) {
  struct TexelState {
    V velocity, height;
  };
  const V c2(job.c2);
  const V damping(job.damping);
  LaneScalar<V>* const next = job.next.origin;
  LaneScalar<V>* const velocities = job.velocities;
  applyStencil<V>(
      job.heights, rows,
      [=](const Taps<V>& h) {
        const V accelerated =
            loadLanes<V>(velocities + h.index) + c2 * subtractScaled<4>(h.sumEdges(), h.center);
        const V velocity = quantize(attenuate(h, accelerated * damping));
        return TexelState{velocity, quantize(attenuate(h, h.center) + velocity)};
      },
      [=](ptrdiff_t index, const TexelState& state) {
        storeLanes(velocities + index, state.velocity);
        storeLanes(next + index, state.height);
      });
}

template <class V>
void updateRipples(const RippleUpdateJob<LaneScalar<V>>& job, Range rows) {
  dispatchQuantizer<V>(job.format, [&](auto quantize) {
    const auto runUpdate = [&](auto attenuate) {
      if (job.solver == Solver::Velocity) {
        updateVelocities<V>(job, rows, quantize, attenuate);
      } else {
        updateHeights<V>(job, rows, quantize, attenuate);
      }
    };
    if (job.attenuation == nullptr) {
      runUpdate([](const Taps<V>&, V value) { return value; });
    } else {
      runUpdate([attenuation = job.attenuation](const Taps<V>& h, V value) {
        return value * loadLanes<V>(attenuation + h.index);
      });
    }
  });
  fillBoundaryColumns(job.next, rows, job.heights.boundary, job.heights.radius);
}

template <class V>
void addSources(const PatchRows<LaneScalar<V>>& patch, TexelFormat format) {
  dispatchQuantizer<V>(format, [&](auto quantize) {
    combinePatch<V>(patch, [&](V height, V source) {
      return selectLanes(source != V(0.0F), quantize(height + source),
                         height);  // Adding zero would turn -0 into +0.
    });
  });
}

template <class V>
void computeRippleNormals(const RippleNormalsJob<LaneScalar<V>>& job, Range rows) {
  const V scale(job.heightScale);
  const V spanX(job.spanX);
  const V spanY(job.spanY);
  const auto fillNormals = [&](auto storeValue) {
    applyStencil<V, 2>(  // Enough rows to keep the divider busy.
        job.heights, rows,
        [=](const Taps<V>& h) {
          return normalizeCross<V>({spanX, V(0.0F), scale * (h.right - h.left)},
                                   {V(0.0F), spanY, scale * (h.up - h.down)});
        },
        [storeValue, x = job.x, y = job.y, z = job.z](ptrdiff_t index, const Vector<V>& normal) {
          storeValue(x + index, normal.x);
          storeValue(y + index, normal.y);
          storeValue(z + index, normal.z);
        });
  };
  // Above this size the normals fill the last-level cache, and reading each line before writing it wastes
  // bandwidth.
  constexpr ptrdiff_t kMaxCachedTexels = 3'000'000;
  if (job.heights.values.stride * job.heights.values.height <= kMaxCachedTexels) {
    return fillNormals([](LaneScalar<V>* target, V value) { storeLanes(target, value); });
  }
  fillNormals([](LaneScalar<V>* target, V value) { storeNonTemporal(target, value); });
  fenceStores();
}

}  // namespace tarn::kernels
