#include <cmath>
#include <memory>
#include <numbers>

#include "tests/bench/peers.h"

#ifdef TARN_HAS_HALIDE
#include <Halide.h>
#endif
#ifdef TARN_HAS_FFTW
#include <fftw3.h>
#include <omp.h>
#endif

namespace tarn::bench {

std::vector<PondPeer> halidePeers([[maybe_unused]] const PlainPond& pond) {
#ifdef TARN_HAS_HALIDE
  Halide::ImageParam current(Halide::Float(32), 2);
  Halide::ImageParam previous(Halide::Float(32), 2);
  const auto h = [&](const Halide::Expr& i, const Halide::Expr& j) {
    return current(Halide::clamp(Halide::likely(i), 0, pond.side - 1), Halide::clamp(j, 0, pond.side - 1));
  };
  const Halide::Var x;
  const Halide::Var y;
  Halide::Func next;
  next(x, y) =
      (((h(x - 1, y) + h(x + 1, y)) + (h(x, y - 1) + h(x, y + 1))) - 2 * previous(x, y)) * (pond.damping / 2);
  next.bound(x, 0, pond.side).bound(y, 0, pond.side).vectorize(x, 16).parallel(y, std::max(1, pond.side / 8));
  next.compile_jit(Halide::get_host_target()

                       .with_feature(Halide::Target::NoAsserts));
  // Compiled ahead of time it would not pay for `realize`, which is a few microseconds a step.
  return {{"halide", [=](PlainPond& target, int steps) mutable {
             const auto buffer = [&](std::vector<float>& texels) {
               return Halide::Buffer<float>(texels.data(), target.side, target.side);
             };
             for (int n = 0; n < steps; ++n) {
               current.set(buffer(target.current));
               previous.set(buffer(target.previous));
               Halide::Buffer<float> result = buffer(target.next);
               next.realize(result);
               target.rotate();
             }
           }}};
#else
  return {};
#endif
}

#ifdef TARN_HAS_FFTW
namespace {

/// Filters a copy of the heights: by real transforms for wrapped edges, and else by cosine transforms.
class FftwDeepWater {
 public:
  FftwDeepWater(const PlainPond& pond, double texel, double stepRate)
      : n_(pond.side),
        wraps_(pond.boundary == Boundary::Wrap),
        pitch_(wraps_ ? n_ / 2 * 2 + 2 : n_),
        gains_(pitch_ * n_),
        values_(fftwf_alloc_real(gains_.size()), fftwf_free) {
    fftwf_init_threads();
    fftwf_plan_with_nthreads(omp_get_max_threads());
    fftwf_set_timelimit(2);
    float* real = values_.get();
    auto* complex = reinterpret_cast<fftwf_complex*>(real);
    const int n = pond.side;
    forward_.reset(wraps_ ? fftwf_plan_dft_r2c_2d(n, n, real, complex, FFTW_MEASURE)
                          : fftwf_plan_r2r_2d(n, n, real, real, FFTW_REDFT10, FFTW_REDFT10, FFTW_MEASURE),
                   fftwf_destroy_plan);
    back_.reset(wraps_ ? fftwf_plan_dft_c2r_2d(n, n, complex, real, FFTW_MEASURE)
                       : fftwf_plan_r2r_2d(n, n, real, real, FFTW_REDFT01, FFTW_REDFT01, FFTW_MEASURE),
                fftwf_destroy_plan);
    const double period = wraps_ ? n : 2 * n;
    for (ptrdiff_t at = 0; at < std::ssize(gains_); ++at) {
      const ptrdiff_t j = at / pitch_;
      const double k = 2 * std::numbers::pi / (period * texel) *
                       std::hypot(wraps_ ? at % pitch_ / 2 : at % pitch_, wraps_ ? std::min(j, n_ - j) : j);
      gains_[at] = static_cast<float>((2 * std::cos(std::sqrt(9.81 * k) / stepRate) - 2) / (period * period));
    }
  }

  void operator()(PlainPond& pond, int steps) const {
    float* values = values_.get();
    const float g = std::sqrt(pond.damping);
    const auto forEachRow = [&](auto row) {
#pragma omp parallel for schedule(static)
      for (ptrdiff_t j = 0; j < n_; ++j) row(j * n_, j * pitch_);
    };
    for (int step = 0; step < steps; ++step, pond.rotate()) {
      forEachRow(
          [&](ptrdiff_t row, ptrdiff_t padded) { std::copy_n(&pond.current[row], n_, values + padded); });
      fftwf_execute(forward_.get());
      forEachRow([&](ptrdiff_t, ptrdiff_t padded) {
        for (ptrdiff_t i = padded; i < padded + pitch_; ++i) values[i] *= gains_[i];
      });
      fftwf_execute(back_.get());
      forEachRow([&](ptrdiff_t row, ptrdiff_t padded) {
        for (ptrdiff_t i = 0; i < n_; ++i) {
          pond.next[row + i] =
              ((2 * pond.current[row + i] - g * pond.previous[row + i]) + values[padded + i]) * g;
        }
      });
    }
  }

 private:
  ptrdiff_t n_;
  bool wraps_;
  ptrdiff_t pitch_;
  std::vector<float> gains_;
  std::shared_ptr<float> values_;
  std::shared_ptr<fftwf_plan_s> forward_, back_;
};

}  // namespace

std::vector<PondPeer> fftwPeers(const PlainPond& pond, double texel, double stepRate) {
  return {{"fftw", FftwDeepWater(pond, texel, stepRate)}};
}
#else
std::vector<PondPeer> fftwPeers(const PlainPond& /*pond*/, double /*texel*/, double /*stepRate*/) {
  return {};
}
#endif

}  // namespace tarn::bench
