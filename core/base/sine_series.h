#pragma once

namespace tarn {

template <class V>
struct BasicSinCos {
  V sin;
  V cos;
};

/// Returns the sine and cosine for |x| up to pi/4, where the first omitted Taylor term is under 3e-18. V is
/// double or a batch of doubles.
template <class V>
BasicSinCos<V> evaluateSinCosSeries(V x) {
  V sine(1.0);
  V cosine(1.0);
#pragma GCC unroll 8
  for (int n = 16; n > 0; n -= 2) {
    sine = V(1.0) - sine * (x * x * V(1.0 / (n * (n + 1))));
    cosine = V(1.0) - cosine * (x * x * V(1.0 / (n * (n - 1))));
  }
  return {sine * x, cosine};
}

}  // namespace tarn
