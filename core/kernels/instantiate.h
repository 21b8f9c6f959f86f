#pragma once

#include "core/kernels/brush.h"
#include "core/kernels/capture.h"
#include "core/kernels/flock.h"
#include "core/kernels/game.h"
#include "core/kernels/modes.h"
#include "core/kernels/peak.h"
#include "core/kernels/ripple.h"
#include "core/kernels/trail.h"
#include "core/kernels/waterfall.h"
#include "core/kernels/waves.h"

namespace tarn::kernels {

template <class V>
consteval StateKernels<LaneScalar<V>> instantiateStateKernels() {
  return {.updateRipples = updateRipples<V>,
          .addSources = addSources<V>,
          .addCapture = addCapture<V>,
          .computeRippleNormals = computeRippleNormals<V>,
          .runModePass = runModePass<V>,
          .scrollTrail = scrollTrail<V>,
          .addStamps = addStamps<V>,
          .quantizeRows = quantizeRows<V>,
          .runPeakArithmetic = runPeakArithmetic<V>};
}

/// V has lanes of floats, and `Doubles` of doubles.
template <class V, class Doubles>
consteval Kernels instantiateKernels() {
  return {.floats = instantiateStateKernels<V>(),
          .doubles = instantiateStateKernels<Doubles>(),
          .captureSolid = captureSolid<Doubles>,
          .drawRoundStamp = drawRoundStamp<Doubles>,
          .sumNeighbours = sumNeighbours<V>,
          .computeWaveAngles = computeWaveAngles<Doubles>,
          .computeWaveOffsets = computeWaveOffsets<V>,
          .computeWaveNormals = computeWaveNormals<V, true>,
          .computeWaveAreaNormals = computeWaveNormals<V, false>,
          .computeQuadNormals = computeQuadNormals<V>,
          .computeWaveHeights = computeWaveHeights<V>,
          .shadeWaterfall = shadeWaterfall<V>,
          .game = &kGameKernels<V>};
}

template <class Arch>
consteval Kernels instantiateForArch() {
  return instantiateKernels<xsimd::batch<float, Arch>, xsimd::batch<double, Arch>>();
}

}  // namespace tarn::kernels
