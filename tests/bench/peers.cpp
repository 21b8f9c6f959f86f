#include "tests/bench/peers.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace tarn::bench {
namespace {

/// Calls `cell(index, west, east, below, row, above, i)` for each texel. The edge columns are peeled off so
/// that the inner loop vectorises.
template <class Texel, class Cell>
void forEachCell(const Texel* heights, ptrdiff_t n, bool wraps, Cell cell) {
  const ptrdiff_t beforeFirst = wraps ? n - 1 : 0;
  const ptrdiff_t afterLast = wraps ? 0 : n - 1;
#pragma omp parallel for schedule(static) firstprivate(cell)
  for (ptrdiff_t j = 0; j < n; ++j) {
    const Texel* row = heights + j * n;
    const Texel* below = heights + (j > 0 ? j - 1 : beforeFirst) * n;
    const Texel* above = heights + (j < n - 1 ? j + 1 : afterLast) * n;
    cell(j * n, beforeFirst, 1, below, row, above, 0);
#pragma omp simd
    for (ptrdiff_t i = 1; i < n - 1; ++i) cell(j * n + i, i - 1, i + 1, below, row, above, i);
    cell(j * n + n - 1, n - 2, afterLast, below, row, above, n - 1);
  }
}

struct HeightStencil {
  float center, left, right, down, up, cornerSum;

  [[nodiscard]] float sum() const { return (left + right) + (down + up); }
};

template <class Update>
void forEachStencil(const float* heights, int side, bool wraps, Update update) {
  forEachCell(heights, side, wraps,
              [=](ptrdiff_t index, ptrdiff_t west, ptrdiff_t east, const float* below, const float* row,
                  const float* above, ptrdiff_t i) {
                update(index, HeightStencil{row[i], row[west], row[east], below[i], above[i],
                                            (below[west] + below[east]) + (above[west] + above[east])});
              });
}

/// Returns the half-open range of indices within `radius` of `center`.
std::pair<int, int> getIndexRange(double center, double radius, int side) {
  return {std::max(0, static_cast<int>(center - radius)),
          std::min(side, static_cast<int>(center + radius) + 2)};
}

void stepHalfFloats(const _Float16* heights, const _Float16* previous, _Float16* next, ptrdiff_t n,
                    float halfDamping) {
#pragma omp parallel for schedule(static)
  for (ptrdiff_t j = 0; j < n; ++j) {
    const _Float16* row = heights + j * n;
    const _Float16* below = j > 0 ? row - n : row;
    const _Float16* above = j < n - 1 ? row + n : row;
    const auto cell = [&](auto load, ptrdiff_t west, ptrdiff_t i, ptrdiff_t east) {
      return (((load(row + west) + load(row + east)) + (load(below + i) + load(above + i))) -
              2 * load(previous + j * n + i)) *
             halfDamping;
    };
    const auto stepTexel = [&](ptrdiff_t i) {
      next[j * n + i] =
          static_cast<_Float16>(cell([](const _Float16* address) { return static_cast<float>(*address); },
                                     std::max<ptrdiff_t>(0, i - 1), i, std::min(n - 1, i + 1)));
    };
    ptrdiff_t i = 1;
#ifdef __F16C__  // The compiler does not vectorise halves by itself.
    const auto eight = [&](ptrdiff_t at) {
      const auto load = [](const _Float16* from) {
        return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
      };
      _mm_storeu_si128(reinterpret_cast<__m128i*>(next + j * n + at),
                       _mm256_cvtps_ph(cell(load, at - 1, at, at + 1), 0));
    };
    for (; i + 9 < n; i += 8) eight(i);
    eight(n - 9);
    i = n - 1;
#endif
    for (stepTexel(0); i < n; ++i) stepTexel(i);
  }
}

}  // namespace

PlainPond::PlainPond(int side, const std::vector<float>& heights)
    : side(side), current(heights), previous(heights), next(heights) {}

void PlainPond::rotate() {
  previous.swap(current);
  current.swap(next);
}

void PlainPond::step() {
  const float* p = previous.data();
  float* out = next.data();
  const float d = damping;
  const float c = c2;
  const auto applyStencil = [&](auto update) {
    forEachStencil(current.data(), side, boundary == Boundary::Wrap, update);
  };
  if (solver == Solver::Classic && attenuation.empty()) {
    applyStencil([=, halfDamping = d / 2](ptrdiff_t index, HeightStencil h) {
      out[index] = (h.sum() - 2 * p[index]) * halfDamping;
    });
  } else if (solver == Solver::Classic) {
    applyStencil([=, halfDamping = d / 2, k = attenuation.data()](ptrdiff_t index, HeightStencil h) {
      out[index] = (h.sum() - 2 * (p[index] * k[index])) * halfDamping * k[index];
    });
  } else if (solver == Solver::Velocity) {
    applyStencil([=, v = velocities.data()](ptrdiff_t index, HeightStencil h) {
      v[index] = (v[index] + c * (h.sum() - 4 * h.center)) * d;
      out[index] = h.center + v[index];
    });
    current.swap(next);
    return;
  } else if (solver == Solver::Courant) {
    applyStencil([=](ptrdiff_t index, HeightStencil h) {
      out[index] = ((2 * h.center - p[index]) + c * (h.sum() - 4 * h.center)) * d;
    });
  } else if (solver == Solver::NinePoint) {
    applyStencil([=, c2OverSix = c / 6](ptrdiff_t index, HeightStencil h) {
      out[index] =
          ((2 * h.center - p[index]) + c2OverSix * ((4 * h.sum() + h.cornerSum) - 20 * h.center)) * d;
    });
  } else {
    applyStencil([=, g = std::sqrt(d), west = westC2.data(), south = southC2.data(), n = side](
                     ptrdiff_t index, HeightStencil h) {
      const float laplacian = (west[index] * (h.left - h.center) + west[index + 1] * (h.right - h.center)) +
                              (south[index] * (h.down - h.center) + south[index + n] * (h.up - h.center));
      out[index] = ((2 * h.center - p[index] * g) + laplacian) * g;
    });
  }
  rotate();
}

void PlainPond::captureSphere(double x, double y, double radius, double heightAboveCamera, double range,
                              float gain) {
  const auto [left, right] = getIndexRange(x, radius, side);
  const auto [bottom, top] = getIndexRange(y, radius, side);
  for (int j = bottom; j < top; ++j) {
    for (int i = left; i < right; ++i) {
      const double halfChord2 = radius * radius - (i - x) * (i - x) - (j - y) * (j - y);
      if (halfChord2 < 0 || heightAboveCamera - std::sqrt(halfChord2) > 0) continue;
      const double depth = std::max(0.0, -heightAboveCamera - std::sqrt(halfChord2));
      current[static_cast<size_t>(j) * side + i] +=
          static_cast<float>(std::max(0.0, 1 - depth / range)) * gain;
    }
  }
}

PondPeer createHalfFloatPeer(const PlainPond& pond) {
  std::vector<_Float16> heights(pond.current.size());
  std::ranges::transform(pond.current, heights.begin(),
                         [](float height) { return static_cast<_Float16>(height); });
  auto buffers = std::make_shared<std::vector<std::vector<_Float16>>>(3, heights);
  return {"loop", [buffers](PlainPond& target, int steps) {
            for (int n = 0; n < steps; ++n) {
              stepHalfFloats((*buffers)[1].data(), (*buffers)[0].data(), (*buffers)[2].data(), target.side,
                             target.damping / 2);
              std::ranges::rotate(*buffers, buffers->begin() + 1);
            }
            if (steps == 0) target.current.assign((*buffers)[1].begin(), (*buffers)[1].end());
          }};
}

void computeBaselineNormals(const float* heights, int side, float span, float* x, float* y, float* z) {
  forEachStencil(heights, side, /*wraps=*/false, [=](ptrdiff_t index, HeightStencil h) {
    const float nx = span * (h.left - h.right);
    const float ny = span * (h.down - h.up);
    const float nz = span * span;
    const float length = std::sqrt((nx * nx + ny * ny) + nz * nz);
    x[index] = nx / length;
    y[index] = ny / length;
    z[index] = nz / length;
  });
}

void stepBaselineTrail(const float* previous, float* next, int side, float fractionX, float fractionY,
                       float fade) {
  const ptrdiff_t n = side;
  const std::vector<float> zeros(n);
#pragma omp parallel for schedule(static) firstprivate(fractionX, fractionY, fade)
  for (ptrdiff_t j = 0; j < n; ++j) {
    const float* __restrict lower = previous + j * n;
    const float* __restrict upper = j < n - 1 ? lower + n : zeros.data();
    float* __restrict out = next + j * n;
    if (fractionX == 0 && fractionY == 0) {
      for (ptrdiff_t i = 0; i < n; ++i) out[i] = std::max(0.0F, lower[i] - fade);
      continue;
    }
    const auto updateTexel = [=](ptrdiff_t i, float lowerRight, float upperRight) {
      const float low = lower[i] + (lowerRight - lower[i]) * fractionX;
      const float high = upper[i] + (upperRight - upper[i]) * fractionX;
      const float faded = (low + (high - low) * fractionY) - fade;
      out[i] = faded > 0 ? faded : 0;
    };
#pragma omp simd
    for (ptrdiff_t i = 0; i < n - 1; ++i) updateTexel(i, lower[i + 1], upper[i + 1]);
    updateTexel(n - 1, 0, 0);
  }
}

void stampBaselineTrail(float* trail, int side, double x, double y, double radius) {
  const auto [left, right] = getIndexRange(x, radius, side);
  const auto [bottom, top] = getIndexRange(y, radius, side);
  for (int j = bottom; j < top; ++j) {
    for (int i = left; i < right; ++i) {
      const double heightSquared = 1 - ((i - x) * (i - x) + (j - y) * (j - y)) / (radius * radius);
      float& texel = trail[static_cast<size_t>(j) * side + i];
      if (heightSquared > 0) texel = std::min(1.0F, texel + static_cast<float>(std::sqrt(heightSquared)));
    }
  }
}

}  // namespace tarn::bench
