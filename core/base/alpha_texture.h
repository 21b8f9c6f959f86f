#pragma once

#include <vector>

#include "core/base/texture.h"

namespace tarn {

/// A colour texture with straight (not premultiplied) alpha.
struct AlphaTexture {
  Texture color;
  Grid alpha;

  explicit AlphaTexture(const Size2& size) : color(size), alpha(size) {}

  [[nodiscard]] const Size2& size() const { return color.size(); }
  [[nodiscard]] float sampleAlpha(const Vec2& texel, Wrap wrap = {}) const {
    return sampleBilinear(size(), texel, wrap, [&](int i, int j) { return alpha(i, j); });
  }

  /// Returns the next mip level: means of 2x2 texels, with colours weighted by alpha.
  [[nodiscard]] AlphaTexture createNextMip() const;
  /// Copies the nearest non-transparent colour into transparent texels, so that filtering leaves no dark
  /// fringe.
  void fillTransparentTexels();
};

/// Square tiles in one texture, so that a game draws them all in one batch.
class Atlas {
 public:
  /// Resamples all `tiles` to one side length: the smallest power of two that loses no detail.
  explicit Atlas(const std::vector<AlphaTexture>& tiles);

  /// Returns the column and row counts for `tileCount` tiles.
  static Size2 computeLayout(int tileCount);

  [[nodiscard]] const AlphaTexture& getTexture() const { return texture_; }
  [[nodiscard]] int getTileCount() const { return tileCount_; }
  [[nodiscard]] int getTileSide() const { return texture_.size().x() / layout_.x(); }

  /// Returns the texel coordinates of `uv` on `tile`, with v = 0 at its top. Odd rows are flipped vertically,
  /// so that bottom edges adjoin bottom edges and transparent tops adjoin transparent tops. The result is
  /// clamped half a texel inside the tile to prevent bleeding.
  [[nodiscard]] Vec2 uvToTexel(int tile, const Vec2& uv) const;

  /// Returns the next mip level, in which no texel mixes two tiles. Tiles must be wider than one texel.
  [[nodiscard]] Atlas createNextMip() const;

 private:
  int tileCount_;
  Size2 layout_;
  AlphaTexture texture_;
};

}  // namespace tarn
