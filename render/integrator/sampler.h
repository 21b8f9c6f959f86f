#pragma once

#include <cstdint>

#include "core/base/math.h"
#include "core/base/random.h"

// Sobol's first two dimensions, Owen-scrambled and shuffled independently for each pair of dimensions that a
// path consumes: Burley, "Practical Hash-based Owen Scrambling", JCGT 2020.
namespace tarn {

class Sampler {
 public:
  Sampler(uint64_t seed, uint64_t pixel, uint32_t sampleIndex)
      : stream_(hashIntegers(seed, pixel)), reversedIndex_(reverseBits(sampleIndex)) {}

  /// Switches this copy to an independent stream. `streamIndex` must be less than 8.
  void splitStream(size_t streamIndex) { dimension_ += static_cast<uint32_t>(streamIndex + 1) << 27; }

  /// Returns a sample in [0, 1).
  double get1D() {
    const uint64_t seeds = splitMix(stream_, dimension_++);
    return scrambleToUnitInterval(getShuffledIndex(seeds), seeds >> 32);
  }

  /// Returns a 2D sample. A power-of-two count of samples is stratified in every elementary interval, as a
  /// net.
  Vec2 get2D() {
    const uint64_t seeds = splitMix(stream_, dimension_++);
    const uint32_t index = getShuffledIndex(seeds);
    return {scrambleToUnitInterval(index, seeds >> 32),
            scrambleToUnitInterval(applyPascalMatrix(index), (seeds * 0x9E3779B97F4A7C15) >> 32)};
  }

 private:
  static constexpr uint32_t reverseBits(uint32_t x) {
    x = __builtin_bswap32(x);
    x = ((x >> 4) & 0x0F0F0F0F) | ((x & 0x0F0F0F0F) << 4);
    x = ((x >> 2) & 0x33333333) | ((x & 0x33333333) << 2);
    return ((x >> 1) & 0x55555555) | ((x & 0x55555555) << 1);
  }

  /// Permutes `x` so that each bit depends only on lower bits: an Owen scramble of the reversed digits.
  /// Addition, multiplication by an odd number, and XOR with an even multiple each have that property.
  static constexpr uint32_t scramble(uint32_t x, uint32_t seed) {
    x ^= x * 0x7F4A7C16;
    x += seed;
    x *= (seed >> 15) | 1;
    x ^= x * 0x1CE4E5BA;
    return x ^ (x * 0x133111EC);
  }

  /// Applies the generator matrix of Sobol's second dimension, which is Pascal's triangle modulo 2.
  static constexpr uint32_t applyPascalMatrix(uint32_t x) {
    x ^= (x >> 1) & 0x55555555;
    x ^= (x >> 2) & 0x33333333;
    x ^= (x >> 4) & 0x0F0F0F0F;
    x ^= (x >> 8) & 0x00FF00FF;
    return x ^ (x >> 16);
  }

  [[nodiscard]] uint32_t getShuffledIndex(uint64_t seeds) const {
    return reverseBits(scramble(reversedIndex_, static_cast<uint32_t>(seeds)));
  }
  static double scrambleToUnitInterval(uint32_t digits, uint64_t seed) {
    return reverseBits(scramble(digits, static_cast<uint32_t>(seed))) * 0x1p-32;
  }

  uint64_t stream_;
  uint32_t reversedIndex_;
  uint32_t dimension_ = 0;
};

}  // namespace tarn
