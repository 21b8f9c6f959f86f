#include "core/sim/ripple/deep_water.h"

#include "core/base/parallel.h"
#include "core/base/trig.h"
#include "core/kernels/fourier.h"
#include "core/scene/waves.h"

namespace tarn {
namespace {

bool isSevenSmooth(int count) {
  for (const int prime : {2, 3, 5, 7}) {
    while (count % prime == 0) count /= prime;
  }
  return count == 1;
}

template <class Real, class Turns>
std::vector<TwiddleFactor<Real>> computeTwiddleFactors(int count, double magnitude, Turns getTurns) {
  std::vector<TwiddleFactor<Real>> factors;
  for (int64_t n = 0; n < count; ++n) {
    const auto [sine, cosine] = computeSinCosTurns(getTurns(n));
    factors.push_back({static_cast<Real>(magnitude * cosine), static_cast<Real>(-magnitude * sine)});
  }
  return factors;
}

template <class Real>
std::vector<TwiddleFactor<Real>> computeRootsOfUnity(int count) {
  return computeTwiddleFactors<Real>(count, 1, [&](int64_t n) { return static_cast<double>(n) / count; });
}

template <class Real>
std::vector<TwiddleFactor<Real>> computeChirp(int count) {
  const int64_t period = int64_t{2} * count;
  return computeTwiddleFactors<Real>(
      count, 1, [&](int64_t n) { return static_cast<double>(n * n % period) / static_cast<double>(period); });
}

template <class Real>
std::vector<TwiddleFactor<Real>> computeChirpFilter(int count, int paddedCount) {
  std::vector<kernels::Complex<double>> buffer(2 * static_cast<size_t>(paddedCount));
  kernels::FftWorkspace<double> workspace{buffer.data(), buffer.data() + paddedCount};
  const std::vector<TwiddleFactor<double>> chirp = computeChirp<double>(count);
  for (int n = 0; n < count; ++n) {
    workspace.values[n] = workspace.values[(paddedCount - n) % paddedCount] = {chirp[n].re, -chirp[n].im};
  }
  kernels::runStockhamFft(workspace, paddedCount, computeRootsOfUnity<double>(paddedCount).data());
  std::vector<TwiddleFactor<Real>> filter(paddedCount);
  for (int n = 0; n < paddedCount; ++n) {
    filter[n] = {static_cast<Real>(workspace.values[n].re / paddedCount),
                 static_cast<Real>(workspace.values[n].im / paddedCount)};
  }
  return filter;
}

int getStripCount(int width) { return (width + kStripWidth - 1) / kStripWidth; }

ptrdiff_t getPackedLength(const Size2& size) {
  return ptrdiff_t{kStripWidth} * getStripCount(size.x()) * size.y();
}

template <class Texel>
ColumnStrips<Texel> viewPackedStrips(Texel* origin, const Size2& size) {
  return {origin, kStripWidth, ptrdiff_t{kStripWidth} * size.y(), size.x(), size.y()};
}

template <class Texel>
ColumnStrips<Texel> viewRowMajorStrips(Texel* origin, const Size2& size) {
  return {origin, computeRowStride(size.x(), sizeof(Texel)), kStripWidth, size.x(), size.y()};
}

}  // namespace

template <class Real>
AxisModes<Real>::AxisModes(int count, Boundary boundary)
    : count_(count), boundary_(boundary), permutation_(count) {
  int paddedCount = isSevenSmooth(count) ? count : 2 * count;
  while (!isSevenSmooth(paddedCount)) paddedCount += 2;
  roots_ = computeRootsOfUnity<Real>(paddedCount);
  if (paddedCount != count) {
    chirp_ = computeChirp<Real>(count);
    filter_ = computeChirpFilter<Real>(count, paddedCount);
  }
  // Cosines come from the even texels followed by the odd ones backward: Makhoul, 1980. Sines are the cosines
  // in reverse order, once every other texel has changed sign.
  const bool isPeriodic = boundary == Boundary::Wrap;
  for (int n = 0; n < count; ++n) {
    const int folded = n % 2 == 0 ? n / 2 : count - 1 - n / 2;
    permutation_[n] = isPeriodic ? n : folded;
  }
  phases_ = computeTwiddleFactors<Real>(
      count, 0.5, [&](int64_t k) { return isPeriodic ? 0.125 : 0.25 * static_cast<double>(k) / count; });
}

template <class Real>
ModeBasis<Real> AxisModes<Real>::getBasis() const {
  return {{count_, static_cast<int>(roots_.size()), roots_.data(), chirp_.data(), filter_.data()},
          permutation_.data(),
          boundary_ == Boundary::Zero,
          phases_.data()};
}

template <class Real>
double AxisModes<Real>::getWavenumber(int mode) const {
  if (boundary_ == Boundary::Wrap) return 2 * kPi * std::min(mode, count_ - mode) / count_;
  return kPi * (boundary_ == Boundary::Clamp ? mode : count_ - mode) / count_;
}

template <class Real>
double AxisModes<Real>::getGain(int mode) const {
  return mode == 0 && boundary_ != Boundary::Wrap ? count_ : count_ / 2.0;
}

template <class Real>
DeepWater<Real>::DeepWater(const RippleSettings& settings, double stepRate, const StateKernels<Real>& kernels)
    : kernels_(kernels),
      modesX_(settings.grid.resolution.x(), settings.boundary),
      modesY_(settings.grid.resolution.y(), settings.boundary),
      size_(settings.grid.resolution),
      gains_(getPackedLength(size_.reverse())),
      transformed_(
          std::max(getPackedLength(size_.reverse()), computeRowStride(size_.x(), sizeof(Real)) * size_.y())),
      scaled_(getPackedLength(size_)) {
  const ColumnStrips<Real> gains = viewPackedStrips(gains_.data(), size_.reverse());
  const Vec2 texel = settings.grid.getTexelSize();
  parallelFor(size_.x(), [&](int x) {
    for (int y = 0; y < size_.y(); ++y) {
      const double k =
          Vec2(modesX_.getWavenumber(x) / texel.x(), modesY_.getWavenumber(y) / texel.y()).norm();
      const double turns = std::sqrt(kGravity * k) / (2 * kPi * stepRate * settings.substeps);
      *getStripTexel(gains, y, x) = static_cast<Real>(-4 * square(computeSinCosTurns(turns / 2).sin) /
                                                      (modesX_.getGain(x) * modesY_.getGain(y)));
    }
  });
}

template <class Real>
const Real* DeepWater<Real>::computeAcceleration(GridView<const Real> heights) {
  const Size2 transposedSize = size_.reverse();
  runPass({ModeStage::Forward,
           modesY_.getBasis(),
           viewRowMajorStrips(heights.origin, size_),
           {},
           viewPackedStrips(transformed_.data(), transposedSize)});
  runPass({ModeStage::Filter, modesX_.getBasis(),
           viewPackedStrips<const Real>(transformed_.data(), transposedSize),
           viewPackedStrips<const Real>(gains_.data(), transposedSize),
           viewPackedStrips(scaled_.data(), size_)});
  runPass({ModeStage::Inverse,
           modesY_.getBasis(),
           viewPackedStrips<const Real>(scaled_.data(), size_),
           {},
           viewRowMajorStrips(transformed_.data(), size_)});
  return transformed_.data();
}

template <class Real>
void DeepWater<Real>::runPass(const ModePass<Real>& pass) const {
  const int length = getPaddedWidth(pass.basis.plan.paddedCount);
  parallelForRows({length, getStripCount(pass.source.width)}, 10 * kStripWidth, [&](Range band) {
    const Buffer buffer(sizeof(Real) * 4 * kMaxLanes * length, Fill::Uninitialized);
    kernels_.runModePass(pass, band, buffer.data());
  });
}

template class DeepWater<float>;
template class DeepWater<double>;

}  // namespace tarn
