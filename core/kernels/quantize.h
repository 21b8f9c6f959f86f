#pragma once

#include "core/base/storage.h"
#include "core/kernels/lanes.h"

// Quantisation of a value that is written to a render target and read back. Grids hold the result as a float.
namespace tarn::kernels {

template <class V>
struct IdentityQuantizer {
  explicit IdentityQuantizer(TexelFormat /*format*/) {}
  V operator()(V value) const { return value; }
};

template <class V, bool kTowardZero>
struct HalfQuantizer {
  explicit HalfQuantizer(TexelFormat /*format*/) {}

  V operator()(V value) const {
    [[maybe_unused]] constexpr int kRounding = kTowardZero ? 3 : 0;
#ifdef __AVX512F__
    if constexpr (kLaneCount<V> == 16) return _mm512_cvtph_ps(_mm512_cvtps_ph(value, kRounding));
#endif
#ifdef __F16C__
    if constexpr (kLaneCount<V> == 8) return _mm256_cvtph_ps(_mm256_cvtps_ph(value, kRounding));
#endif
    constexpr float kMaxHalf = 65'504;
    const V infinity(__builtin_inff());
    const V sign = andBits(value, V(-0.0F));
    const V magnitude = minExact(xorBits(value, sign), V(2 * kMaxHalf));
    // The half-float ULP at `magnitude`. Adding 2^23 ULPs in float rounds to a multiple of one ULP.
    const V ulp = maxExact(andBits(magnitude, infinity), V(0x1p-14F)) * V(0x1p-10F);
    const V roundingBias = ulp * V(0x1p23F);
    const V nearest = (magnitude + roundingBias) - roundingBias;
    return xorBits(sign, kTowardZero
                             ? minExact(selectLanes(nearest > magnitude, nearest - ulp, nearest), V(kMaxHalf))
                             : selectLanes(nearest > V(kMaxHalf), infinity, nearest));
  }
};

template <class V>
struct UnormQuantizer {
  explicit UnormQuantizer(TexelFormat format)
      : bias(format.bias),
        stepCount(static_cast<float>(getUnormMax(format.storage))),
        stepSize(divideExact(V(1.0F), stepCount)) {}

  V operator()(V value) const {
    const V roundingBias(0x1p23F);
    return ((minExact(maxExact(value + bias, V(0.0F)), V(1.0F)) * stepCount + roundingBias) - roundingBias) *
               stepSize -
           bias;
  }

  V bias, stepCount, stepSize;
};

/// Calls `callback(quantize)`, where `quantize(value)` rounds as `format` does. Doubles are never rounded.
template <class V, class Callback>
auto dispatchQuantizer(TexelFormat format, Callback callback) {
  if constexpr (std::is_same_v<LaneScalar<V>, float>) {
    if (format.storage == Storage::F16) return callback(HalfQuantizer<V, false>(format));
    if (format.storage == Storage::F16Rtz) return callback(HalfQuantizer<V, true>(format));
    if (isUnorm(format.storage)) {
      return callback(UnormQuantizer<V>(format));
    }
  }
  return callback(IdentityQuantizer<V>(format));
}

template <class V>
V quantizeValue(TexelFormat format, V value) {
  return dispatchQuantizer<V>(format, [&](auto quantize) { return quantize(value); });
}

}  // namespace tarn::kernels
