#pragma once

#include "core/kernels/lanes.h"

// Bilinear reads of a grid, at a different position in each lane.
namespace tarn::kernels {

/// Converts to integers, rounding toward zero.
template <class V>
auto truncateToInt(V value) {
  if constexpr (kIsScalar<V>) {
    return static_cast<int32_t>(value);
  } else {
    return xsimd::to_int(value);
  }
}

template <class V>
V truncateLanes(V value) {
  if constexpr (kIsScalar<V>) {
    return static_cast<V>(truncateToInt(value));
  } else {
    return xsimd::to_float(truncateToInt(value));
  }
}

/// Rounds to the nearest integer, for magnitudes under 2^22. Adding 1.5 * 2^23 discards the fraction bits.
template <class V>
V roundToNearest(V value) {
  return (value + V(0x1.8p23F)) - V(0x1.8p23F);
}

/// Prefetches explicitly: a loop over twenty grids has more streams than the hardware prefetcher tracks.
template <class V>
void prefetchAhead(const float* texel) {
  __builtin_prefetch(texel + 6 * kMaxLanes);
}

/// The four texels around a point, with texel centres at integer coordinates and clamp-to-edge addressing.
template <class V>
class BilinearLookup {
 public:
  /// The lookup is valid for any grid of the size of `view`. A NaN coordinate, as padding may contain, reads
  /// texel 0.
  BilinearLookup(const ConstFloatView& view, V x, V y) {
    const V lastRow(static_cast<float>(view.height - 1));
    x = minExact(V(static_cast<float>(view.width - 1)), maxExact(V(0.0F), x));
    y = minExact(lastRow, maxExact(V(0.0F), y));
    weightX_ = x - truncateLanes(x);
    weightY_ = y - truncateLanes(y);
    using Integers = decltype(truncateToInt(x));
    const auto computeOffsets = [&](V row) {
      const Integers offsets =
          truncateToInt(row) * Integers(static_cast<int32_t>(view.stride)) + truncateToInt(x);
      return __builtin_bit_cast(Offsets, offsets);
    };
    rowOffsets_ = {computeOffsets(y), computeOffsets(minExact(lastRow, truncateLanes(y) + V(1.0F)))};
  }

  /// Returns the four taps in row-major order.
  [[nodiscard, gnu::always_inline]] FixedArray<V, 4> loadTaps(const ConstFloatView& view) const {
    FixedArray<V, 4> taps;
    unrollLoop<2>([&](int row) {
      prefetchAhead<V>(view.origin + rowOffsets_[row][0]);
      const FixedArray<V, 2> pair =
          gatherPairs(view.origin, rowOffsets_[row], std::make_integer_sequence<int, kLaneCount<V>>());
      taps[2 * row] = pair[0];
      taps[2 * row + 1] = selectLanes(weightX_ > V(0.0F), pair[1], pair[0]);  // pair[1] may be out of bounds.
    });
    return taps;
  }

  [[nodiscard, gnu::always_inline]] V interpolateTaps(const FixedArray<V, 4>& taps) const {
    return lerpLanes(lerpLanes(taps[0], taps[1], weightX_), lerpLanes(taps[2], taps[3], weightX_), weightY_);
  }

  [[nodiscard]] V sample(const ConstFloatView& view) const { return interpolateTaps(loadTaps(view)); }

 private:
  using Offsets = FixedArray<int32_t, kLaneCount<V>>;

  /// Loads each lane's texel and its right neighbour. One scalar load of both is faster than the gather
  /// instructions.
  template <int... kLane>
  [[gnu::always_inline]] static FixedArray<V, 2> gatherPairs(const float* origin, const Offsets& offsets,
                                                             std::integer_sequence<int, kLane...>) {
    if constexpr (kIsScalar<V>) {
      return {origin[offsets[0]], origin[offsets[0] + 1]};
    } else {
      const auto loadPair = [&](int lane) {
        double pair = 0;
        __builtin_memcpy(&pair, origin + offsets[lane], sizeof(pair));
        return pair;
      };
      const auto loadPairs = [&]<int... kPair>(int first, std::integer_sequence<int, kPair...>) {
        using Doubles = decltype(xsimd::batch<double, typename V::arch_type>::data);
        return __builtin_bit_cast(V, Doubles{loadPair(first + kPair)...});
      };
      constexpr auto kHalf = std::make_integer_sequence<int, kLaneCount<V> / 2>();
      const V low = loadPairs(0, kHalf);
      const V high = loadPairs(kLaneCount<V> / 2, kHalf);
      return {V(__builtin_shufflevector(low.data, high.data, (2 * kLane)...)),
              V(__builtin_shufflevector(low.data, high.data, (2 * kLane + 1)...))};
    }
  }

  V weightX_, weightY_;
  FixedArray<Offsets, 2> rowOffsets_;
};

}  // namespace tarn::kernels
