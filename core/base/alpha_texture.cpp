#include "core/base/alpha_texture.h"

#include <bit>

#include "core/base/grid_domain.h"

namespace tarn {
namespace {

int computeAtlasTileSide(const std::vector<AlphaTexture>& tiles) {
  int side = 1;
  for (const AlphaTexture& tile : tiles) side = std::max(side, tile.size().maxCoeff());
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(side)));
}

}  // namespace

AlphaTexture AlphaTexture::createNextMip() const {
  AlphaTexture mip((size() + 1) / 2);
  forEachTexel(mip.size(), [&](int i, int j) {
    float alphaSum = 0;
    Rgb weightedSum = Rgb::Zero();
    Rgb colorSum = Rgb::Zero();
    forEachTexel(Size2(2, 2), [&](int right, int down) {
      const Size2 texel = Size2(2 * i + right, 2 * j + down).min(size() - 1);
      alphaSum += alpha(texel.x(), texel.y());
      weightedSum += alpha(texel.x(), texel.y()) * color(texel.x(), texel.y());
      colorSum += color(texel.x(), texel.y());
    });
    mip.alpha(i, j) = alphaSum / 4;
    mip.color(i, j) = alphaSum > 0 ? Rgb(weightedSum / alphaSum) : Rgb(colorSum / 4);
  });
  return mip;
}

void AlphaTexture::fillTransparentTexels() {
  std::vector<AlphaTexture> levels{createNextMip()};
  while (levels.back().size().maxCoeff() > 1) levels.push_back(levels.back().createNextMip());
  forEachTexel(size(), [&](int i, int j) {
    bool isTransparent = alpha(i, j) == 0;
    for (int level = 0; isTransparent && level < std::ssize(levels); ++level) {
      const Size2 texel(i >> (level + 1), j >> (level + 1));
      color(i, j) = levels[level].color(texel.x(), texel.y());
      isTransparent = levels[level].alpha(texel.x(), texel.y()) == 0;
    }
  });
}

Size2 Atlas::computeLayout(int tileCount) {
  const auto columns = static_cast<int>(std::ceil(std::sqrt(tileCount)));
  return {columns, (tileCount + columns - 1) / columns};
}

Atlas::Atlas(const std::vector<AlphaTexture>& tiles)
    : tileCount_(static_cast<int>(tiles.size())),
      layout_(computeLayout(tileCount_)),
      texture_(layout_ * computeAtlasTileSide(tiles)) {
  const int side = getTileSide();
  for (int n = 0; n < tileCount_; ++n) {
    AlphaTexture tile = tiles[n];
    tile.fillTransparentTexels();
    forEachTexel(Size2(side, side), [&](int i, int j) {
      const Vec2 uv = Vec2(i + 0.5, j + 0.5) / side;
      const Vec2 sourceTexel = uv.array() * tile.size().cast<double>() - 0.5;
      const Size2 targetTexel = uvToTexel(n, uv).cast<int>();
      texture_.color(targetTexel.x(), targetTexel.y()) = tile.color.sample(sourceTexel);
      texture_.alpha(targetTexel.x(), targetTexel.y()) = tile.sampleAlpha(sourceTexel);
    });
  }
}

Vec2 Atlas::uvToTexel(int tile, const Vec2& uv) const {
  const int side = getTileSide();
  const int row = tile / layout_.x();
  const Vec2 tileTexel = Vec2(uv.x(), row % 2 == 1 ? 1 - uv.y() : uv.y()).array() * side - 0.5;
  return Vec2(tile % layout_.x(), row) * side + tileTexel.cwiseMax(0).cwiseMin(side - 1);
}

Atlas Atlas::createNextMip() const {
  Atlas mip = *this;
  mip.texture_ = texture_.createNextMip();
  return mip;
}

}  // namespace tarn
