#pragma once

#include "core/kernels/kernels.h"
#include "core/kernels/lanes.h"

// FFTs with one sequence in each lane. Libraries choose their summation order by processor, so their results
// are not bit-identical across processors.
namespace tarn::kernels {

template <class V>
struct Complex {
  V re, im;

  friend Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
  friend Complex operator-(const Complex& a, const Complex& b) { return {a.re - b.re, a.im - b.im}; }
  friend Complex operator*(const Complex& a, const TwiddleFactor<LaneScalar<V>>& b) {
    return {a.re * V(b.re) - a.im * V(b.im), a.re * V(b.im) + a.im * V(b.re)};
  }
  friend Complex operator*(const Complex& a, V b) { return {a.re * b, a.im * b}; }
  [[nodiscard]] Complex conjugate() const { return {re, negateLanes(im)}; }
};

/// A sequence and a scratch buffer of the same length.
template <class V>
struct FftWorkspace {
  Complex<V>* values;
  Complex<V>* scratch;

  void swap() { *this = {scratch, values}; }
};

/// Returns the DFT of `kCount` values. `roots[n * stride]` are the `kCount`th roots of unity.
template <class V, int kCount>
FixedArray<Complex<V>, kCount> applyButterfly(const FixedArray<Complex<V>, kCount>& in,
                                              const TwiddleFactor<LaneScalar<V>>* roots, ptrdiff_t stride) {
  const auto addTimesI = [](const Complex<V>& a, const Complex<V>& b) {
    return Complex<V>{a.re - b.im, a.im + b.re};
  };
  const auto subtractTimesI = [](const Complex<V>& a, const Complex<V>& b) {
    return Complex<V>{a.re + b.im, a.im - b.re};
  };
  if constexpr (kCount == 2) {
    return {{in[0] + in[1], in[0] - in[1]}};
  } else if constexpr (kCount == 4) {
    return {{(in[0] + in[2]) + (in[1] + in[3]), subtractTimesI(in[0] - in[2], in[1] - in[3]),
             (in[0] + in[2]) - (in[1] + in[3]), addTimesI(in[0] - in[2], in[1] - in[3])}};
  } else {  // Opposite values share a cosine, and their sines differ only in sign.
    FixedArray<Complex<V>, kCount> out;
    out[0] = in[0];
    unrollLoop<kCount / 2>([&](int pairIndex) {
      const int k = pairIndex + 1;
      Complex<V> even = in[0];
      Complex<V> odd;
      unrollLoop<kCount / 2>([&](int m) {
        const TwiddleFactor<LaneScalar<V>> root = roots[(m + 1) * k % kCount * stride];
        const Complex<V> sineTerm = (in[m + 1] - in[kCount - 1 - m]) * V(root.im);
        even = even + (in[m + 1] + in[kCount - 1 - m]) * V(root.re);
        odd = m == 0 ? sineTerm : odd + sineTerm;
      });
      out[0] = out[0] + (in[k] + in[kCount - k]);
      out[k] = addTimesI(even, odd);
      out[kCount - k] = subtractTimesI(even, odd);
    });
    return out;
  }
}

/// Runs one pass for each remaining factor `kRadix` of `count`. `subLength` is the product of the factors
/// processed so far.
template <class V, int kRadix>
[[gnu::flatten]] void runRadixPasses(FftWorkspace<V>& workspace, int count,
                                     const TwiddleFactor<LaneScalar<V>>* roots, ptrdiff_t& subLength) {
  for (const ptrdiff_t stride = count / kRadix; count / subLength % kRadix == 0;
       subLength *= kRadix, workspace.swap()) {
    for (ptrdiff_t start = 0; start < stride; start += subLength) {
      const Complex<V>* source = workspace.values + start;
      Complex<V>* target = workspace.scratch + kRadix * start;
      for (ptrdiff_t n = 0, length = subLength; n < length; ++n) {
        FixedArray<Complex<V>, kRadix> in;
        unrollLoop<kRadix>([&](int k) { in[k] = source[n + k * stride]; });
        FixedArray<Complex<V>, kRadix> out = applyButterfly(in, roots, stride);
        if (start > 0) {
          unrollLoop<kRadix - 1>([&](int k) { out[k + 1] = out[k + 1] * roots[(k + 1) * start]; });
        }
        unrollLoop<kRadix>([&](int k) { target[n + k * length] = out[k]; });
      }
    }
  }
}

/// Runs Stockham's FFT, which needs no reordering. `count` must have no prime factor over 7.
template <class V>
[[gnu::noinline]] void runStockhamFft(FftWorkspace<V>& workspace, int count,
                                      const TwiddleFactor<LaneScalar<V>>* roots) {
  ptrdiff_t subLength = 1;
  runRadixPasses<V, 4>(workspace, count, roots, subLength);
  runRadixPasses<V, 3>(workspace, count, roots, subLength);
  runRadixPasses<V, 5>(workspace, count, roots, subLength);
  runRadixPasses<V, 7>(workspace, count, roots, subLength);
  runRadixPasses<V, 2>(workspace, count, roots, subLength);
}

/// Runs an FFT of any length. A length with a prime factor over 7 uses a convolution with a chirp: Bluestein,
/// 1970.
template <class V>
void runFft(FftWorkspace<V>& workspace, const FourierPlan<LaneScalar<V>>& plan) {
  if (plan.paddedCount == plan.count) return runStockhamFft(workspace, plan.count, plan.roots);
  for (int n = 0; n < plan.paddedCount; ++n) {
    workspace.values[n] = n < plan.count ? workspace.values[n] * plan.chirp[n] : Complex<V>{V(0.0F), V(0.0F)};
  }
  runStockhamFft(workspace, plan.paddedCount, plan.roots);
  for (int n = 0; n < plan.paddedCount; ++n) {
    workspace.values[n] = (workspace.values[n] * plan.filter[n]).conjugate();
  }
  runStockhamFft(workspace, plan.paddedCount, plan.roots);
  for (int n = 0; n < plan.count; ++n) workspace.values[n] = workspace.values[n].conjugate() * plan.chirp[n];
}

}  // namespace tarn::kernels
