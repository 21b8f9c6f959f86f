#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "core/kernels/solver.h"

// Baseline implementations that do not use Tarn, built with -O3 -march=native -fopenmp. Grids are square.
namespace tarn::bench {

/// Baseline ripple state: three rotating height buffers, and the solver's parameters and auxiliary buffers.
struct PlainPond {
  int side;
  std::vector<float> current, previous, next;
  Solver solver = Solver::Classic;
  Boundary boundary = Boundary::Clamp;
  float damping = 1;
  float c2 = 0;
  std::vector<float> velocities, attenuation, westC2, southC2;

  PlainPond(int side, const std::vector<float>& heights);
  void step();
  void rotate();

  /// Captures a sphere centred at (`x`, `y`) and `heightAboveCamera`, all in texels.
  void captureSphere(double x, double y, double radius, double heightAboveCamera, double range, float gain);
};

/// One ripple solver implementation. Calling `step` with 0 steps brings `current` up to date.
struct PondPeer {
  std::string name;
  std::function<void(PlainPond&, int steps)> step;
};

/// Returns the classic solver with clamped edges, on half-float buffers.
PondPeer createHalfFloatPeer(const PlainPond& pond);

/// Each returns an empty list if its library was not found. The Halide peer is the classic solver with
/// clamped edges; the FFTW peer is the deep-water solver.
std::vector<PondPeer> halidePeers(const PlainPond& pond);
std::vector<PondPeer> fftwPeers(const PlainPond& pond, double texel, double stepRate);

void computeBaselineNormals(const float* heights, int side, float span, float* x, float* y, float* z);

/// Resamples `previous` at a sub-texel offset, subtracts `fade`, and writes the result to `next`.
void stepBaselineTrail(const float* previous, float* next, int side, float fractionX, float fractionY,
                       float fade);
void stampBaselineTrail(float* trail, int side, double x, double y, double radius);

struct BaselineWave {
  float kx, ky, phase, amplitudeX, amplitudeY, amplitudeZ;
};
/// Sums `waves` with the C library's vectorised sine. Positions are in texels.
void sumBaselineWaves(const std::vector<BaselineWave>& waves, int side, float* x, float* y, float* z);

/// Boids in a uniform grid, counting-sorted into arrays that the compiler vectorises. The perception radius
/// is 1.
struct BaselineFlock {
  std::array<std::vector<float>, 6> state, sorted;  ///< Positions, then directions.
  std::vector<int> cells, cellStarts, order;
  int rowStride = 0, layerStride = 0;
  std::vector<float> totals;  ///< Sum of each fish's three results, for comparison.

  void sortIntoCells();
  void sumNeighbours(float spacing);
};

}  // namespace tarn::bench
