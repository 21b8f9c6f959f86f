#pragma once

#include <format>
#include <vector>

#include "core/base/flush_subnormals.h"
#include "tests/support/helpers.h"

// Direct implementations of the solver and format definitions, sharing no code with the production ones.
namespace tarn::test {

template <class Real>
Real quantizeNaive(TexelFormat format, Real value) {
  if (format.storage == Storage::F32 || format.storage == Storage::F64) return value;
  if (isUnorm(format.storage)) {
    const float maxLevel = format.storage == Storage::Unorm8 ? 255 : 65'535;
    return std::rint(std::clamp(static_cast<float>(value) + format.bias, 0.0F, 1.0F) * maxLevel) *
               (1 / maxLevel) -
           format.bias;
  }
  const bool isTruncating = format.storage == Storage::F16Rtz;
  const double ulp = std::ldexp(1.0, std::max(value == 0 ? 0 : std::ilogb(value), -14) - 10);
  const double rounded = ulp * (isTruncating ? std::trunc(value / ulp) : std::rint(value / ulp));
  const double overflow = isTruncating ? 65'504 : std::numeric_limits<double>::infinity();
  return static_cast<Real>(std::abs(rounded) > 65'504 ? std::copysign(overflow, rounded) : rounded);
}

template <class Real>
class NaiveSolver {
 public:
  using Texels = Eigen::Array<Real, Eigen::Dynamic, Eigen::Dynamic>;

  /// Texels must be one metre, and steps one second.
  explicit NaiveSolver(const RippleSettings& settings)
      : h(Texels::Zero(settings.grid.resolution.x(), settings.grid.resolution.y())),
        p(h),
        v(h),
        mask(h + 1),
        depth(mask),
        settings_(settings) {
    if (settings.initial) {
      h = p = toTexels(*settings.initial).unaryExpr([&](Real value) { return quantize(value); });
    }
    if (settings.depthMap) depth = toTexels(*settings.depthMap);
    if (settings.obstacleMask) {
      mask = (1 - toTexels(*settings.obstacleMask).template cast<float>()).template cast<Real>();
    }
    if (settings.solver != Solver::Shallow) return;
    depth *= mask;
    mask = (depth > 0).template cast<Real>();
  }

  static Texels toTexels(const Image& image) {
    return Texels::NullaryExpr(image.width(), image.height(),
                               [&](int i, int j) -> Real { return image[0](i, j); });
  }
  static Image toImage(const Texels& texels) {
    return makeImage({texels.rows(), texels.cols()}, 1, [&](int i, int j, int) { return texels(i, j); });
  }

  void addSource(Texels& target, const Image& source) const {
    const FlushSubnormals flush;
    target = target.binaryExpr(toTexels(source), [&](Real value, Real added) {
      return added != 0 ? quantize(value + added) : value;
    });
  }

  void scroll(const Size2& offset) {
    for (Texels* texels : {&h, &p, &v}) {
      *texels = Texels::NullaryExpr(h.rows(), h.cols(), [&](int i, int j) {
                  return fetchTexel(*texels, i + offset.x(), j + offset.y(), Boundary::Zero);
                }).eval();
    }
  }

  void step() {
    const FlushSubnormals flush;
    for (int update = 0; update < settings_.substeps; ++update) {
      p = Texels::NullaryExpr(h.rows(), h.cols(), [&](int i, int j) {
            return quantize(computeNextHeight(i, j));
          }).eval();
      p.swap(h);
    }
  }

  [[nodiscard]] Image computeNormals(Real scale) const {
    const FlushSubnormals flush;
    return makeImage({h.rows(), h.cols()}, 3, [&](int i, int j, int c) {
      const Eigen::Vector3<Real> n =
          Eigen::Vector3<Real>(2, 0, scale * (fetchHeight(i + 1, j) - fetchHeight(i - 1, j)))
              .cross(Eigen::Vector3<Real>(0, 2, scale * (fetchHeight(i, j + 1) - fetchHeight(i, j - 1))));
      return n[c] / std::sqrt((n.x() * n.x() + n.y() * n.y()) + n.z() * n.z());
    });
  }

  Texels h, p, v, mask, depth;

 private:
  static Real fetchTexel(const Texels& texels, int i, int j, Boundary boundary) {
    const auto width = static_cast<int>(texels.rows());
    const auto height = static_cast<int>(texels.cols());
    if (boundary == Boundary::Wrap) return texels((i + 64 * width) % width, (j + 64 * height) % height);
    if (boundary == Boundary::Zero && (i < 0 || i >= width || j < 0 || j >= height)) return 0;
    return texels(std::clamp(i, 0, width - 1), std::clamp(j, 0, height - 1));
  }
  [[nodiscard]] Real fetchHeight(int i, int j) const { return fetchTexel(h, i, j, settings_.boundary); }
  [[nodiscard]] Real quantize(Real value) const { return quantizeNaive(settings_.format, value); }

  [[nodiscard]] Real computeInflow(int i, int j, int fromI, int fromJ) const {
    const Real neighborDepth = fetchTexel(
        depth, fromI, fromJ, settings_.boundary == Boundary::Wrap ? Boundary::Wrap : Boundary::Clamp);
    const auto c2 = static_cast<Real>(9.81 * settings_.depth / square(settings_.substeps));
    return c2 * std::min(depth(i, j), neighborDepth) * (fetchHeight(fromI, fromJ) - h(i, j));
  }

  Real computeNextHeight(int i, int j) {
    const int s = settings_.tapStride;
    const double damping =
        settings_.substeps == 1 ? settings_.damping : 1 - (1 - settings_.damping) / settings_.substeps;
    const auto d = static_cast<Real>(damping);
    const auto c2 = static_cast<Real>(settings_.c2);
    const Real k = mask(i, j);
    const Real sum =
        (fetchHeight(i - s, j) + fetchHeight(i + s, j)) + (fetchHeight(i, j - s) + fetchHeight(i, j + s));
    const Real extrapolated = 2 * h(i, j) - p(i, j) * k;
    if (settings_.solver == Solver::Classic) return (sum - 2 * (p(i, j) * k)) * (d / 2) * k;
    if (settings_.solver == Solver::Velocity) {
      v(i, j) = quantize((v(i, j) + c2 * (sum - 4 * h(i, j))) * d * k);
      return h(i, j) * k + v(i, j);
    }
    if (settings_.solver == Solver::Courant) {
      const Real height = (extrapolated + c2 * (sum - 4 * h(i, j))) * d;
      return (settings_.clampNegative && !(height > 0) ? 0 : height) * k;
    }
    if (settings_.solver == Solver::NinePoint) {
      const Real diagonalSum = (fetchHeight(i - 1, j - 1) + fetchHeight(i + 1, j - 1)) +
                               (fetchHeight(i - 1, j + 1) + fetchHeight(i + 1, j + 1));
      return (extrapolated + c2 / 6 * ((4 * sum + diagonalSum) - 20 * h(i, j))) * d * k;
    }
    const auto g = static_cast<Real>(std::sqrt(damping));
    const Real netInflow = (computeInflow(i, j, i - 1, j) + computeInflow(i, j, i + 1, j)) +
                           (computeInflow(i, j, i, j - 1) + computeInflow(i, j, i, j + 1));
    return ((2 * h(i, j) - p(i, j) * k * g) + netInflow) * g * k;
  }

  const RippleSettings& settings_;
};

/// Returns a scene in which one frame is one step of one second, and one texel is one metre. `keys` is
/// appended to `[ripple]`.
inline Scene makeRippleScene(const Image& initial, const std::string& keys) {
  Scene scene = parseScene(std::format(
      "time = {{ fps = 1, step_rate = 1 }}\n[ripple]\nsize = [{0}, {1}]\nresolution = [{0}, {1}]\n{2}",
      initial.width(), initial.height(), keys));
  scene.ripple.initial = std::make_shared<Image>(initial);
  return scene;
}

}  // namespace tarn::test
