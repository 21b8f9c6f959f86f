#pragma once

#include <algorithm>
#include <cmath>

#include "core/base/image.h"

namespace tarn {

/// The axes along which a texture repeats. Other axes clamp to the edge texel.
struct Wrap {
  bool x = false;
  bool y = false;
};

/// Interpolates `fetch(i, j)` of the four texels around `texel`, with texel centres at integer coordinates.
/// Flattened, because in a large compilation batch GCC otherwise leaves Eigen's small sums as calls.
template <class Fetch>
[[gnu::flatten]] auto sampleBilinear(const Size2& size, const Vec2& texel, Wrap wrap, Fetch fetch) {
  struct Taps {
    int low, high;
    float weight;
  };
  const auto computeTaps = [](double coordinate, int count, bool isWrapped) -> Taps {
    if (isWrapped && (coordinate < 0 || coordinate >= count)) {
      coordinate -= count * std::floor(coordinate / count);
    }
    coordinate = std::clamp<double>(coordinate, 0, isWrapped ? count : count - 1);
    const int low = std::min(static_cast<int>(coordinate), count - 1);
    const int pastEdge = isWrapped ? 0 : low;
    return {low, low + 1 < count ? low + 1 : pastEdge, static_cast<float>(coordinate - low)};
  };
  const Taps x = computeTaps(texel.x(), size.x(), wrap.x);
  const Taps y = computeTaps(texel.y(), size.y(), wrap.y);
  const auto interpolateRow = [&](int j) { return mix(fetch(x.low, j), fetch(x.high, j), x.weight); };
  return mix(interpolateRow(y.low), interpolateRow(y.high), y.weight);
}

template <class Real>
Real sampleBilinear(const BasicGrid<Real>& grid, const Vec2& texel) {
  return sampleBilinear(grid.size(), texel, {}, [&](int i, int j) { return grid(i, j); });
}

/// Three interleaved floats per texel, for random-access lookups.
class Texture {
 public:
  explicit Texture(const Size2& size) : size_(size), texels_(size.prod(), Rgb::Zero()) {}
  explicit Texture(const Image& image) : size_(image.size()) {
    texels_.reserve(size_.prod());
    for (int j = 0; j < size_.y(); ++j) {
      for (int i = 0; i < size_.x(); ++i) texels_.push_back(image.getRgb(i, j));
    }
  }

  [[nodiscard]] const Size2& size() const { return size_; }
  Rgb& operator()(int i, int j) { return texels_[j * size_.x() + i]; }
  const Rgb& operator()(int i, int j) const { return texels_[j * size_.x() + i]; }

  [[nodiscard]] Rgb sample(const Vec2& texel, Wrap wrap = {}) const {
    return sampleBilinear(size_, texel, wrap, [&](int i, int j) { return (*this)(i, j); });
  }

  /// Like `sample`, with `uv` spanning the texture from 0 to 1.
  [[nodiscard]] Rgb sampleUv(const Vec2& uv, Wrap wrap = {}) const {
    return sample(uv.array() * size_.cast<double>() - 0.5, wrap);
  }

 private:
  Size2 size_;
  LargeVector<Rgb> texels_;
};

}  // namespace tarn
