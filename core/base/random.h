#pragma once

#include <cstdint>

// Random numbers are hashes of coordinates, independent of threads and clocks, so each can be recomputed
// independently.
namespace tarn {

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014), at position `index` of stream `seed`.
constexpr uint64_t splitMix(uint64_t seed, uint64_t index) {
  uint64_t z = seed + (index + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

template <class... Integers>
constexpr uint64_t hashIntegers(Integers... coordinates) {
  uint64_t hash = 0;
  ((hash = splitMix(hash, static_cast<uint64_t>(coordinates))), ...);
  return hash;
}

/// Returns a uniform number in [0, 1).
template <class... Integers>
constexpr double hashToUniform(Integers... coordinates) {
  return static_cast<double>(hashIntegers(coordinates...) >> 11) * 0x1p-53;
}

}  // namespace tarn
