#pragma once

#include <concepts>

#include "core/base/math.h"

namespace tarn {

/// Texels from `begin` up to but not including `end`.
struct TexelRect {
  Size2 begin;
  Size2 end;

  [[nodiscard]] bool empty() const { return (begin >= end).any(); }
  [[nodiscard]] TexelRect operator&(const TexelRect& other) const {
    return {begin.max(other.begin), end.min(other.end)};
  }
};

template <class Visit>
void forEachTexel(const TexelRect& rect, Visit visit) {
  for (int j = rect.begin.y(); j < rect.end.y(); ++j) {
    for (int i = rect.begin.x(); i < rect.end.x(); ++i) visit(i, j);
  }
}

template <std::same_as<Size2> Size, class Visit>  // Deduced, so that braces always mean a rectangle.
void forEachTexel(const Size& size, Visit visit) {
  forEachTexel(TexelRect{Size2::Zero(), size}, visit);
}

/// The world-space extent and resolution of a grid.
struct GridDomain {
  Vec2 center = Vec2::Zero();
  Vec2 size = Vec2::Ones();
  Size2 resolution = Size2::Ones();

  [[nodiscard]] TexelRect getFullRect() const { return {Size2::Zero(), resolution}; }
  [[nodiscard]] Vec2 getTexelSize() const { return size.array() / resolution.cast<double>(); }

  /// Returns the offset from the grid's centre to the centre of texel `index` along `axis`.
  [[nodiscard]] double getTexelOffset(int index, int axis) const {
    return ((index + 0.5) / resolution[axis] - 0.5) * size[axis];
  }
  [[nodiscard]] Vec2 getTexelCenter(int i, int j) const {
    return center + Vec2(getTexelOffset(i, 0), getTexelOffset(j, 1));
  }

  /// Converts a world-space point to texel coordinates: the inverse of `getTexelCenter`.
  [[nodiscard]] Vec2 toTexel(const Vec2& point) const {
    return ((point - center).array() / size.array() + 0.5) * resolution.cast<double>() - 0.5;
  }

  /// Converts `point` to texel coordinates of an image of `imageSize` that covers the same area.
  [[nodiscard]] Vec2 toTexel(const Vec2& point, const Size2& imageSize) const {
    return GridDomain{center, size, imageSize}.toTexel(point);
  }

  /// Returns the texel that contains `point`, or the nearest texel if `point` is outside.
  [[nodiscard]] Size2 findNearestTexel(const Vec2& point) const {
    const Eigen::Array2d scaled = ((point - center).array() / size.array() + 0.5) * resolution.cast<double>();
    return scaled.floor().max(0.0).min((resolution - 1).cast<double>()).cast<int>();
  }

  [[nodiscard]] bool contains(const Vec2& point) const {
    return ((point - center).array().abs() <= size.array() / 2).all();
  }

  /// Like `contains`, with a margin of half a texel, so that rounding cannot exclude a point on the edge.
  [[nodiscard]] bool containsWithMargin(const Vec2& point) const {
    return ((point - center).array().abs() < (size + getTexelSize()).array() / 2).all();
  }

  /// Returns every texel whose centre is in `area`, and at most one more on each side.
  [[nodiscard]] TexelRect getCoveringRect(const Box2& area) const {
    const auto clampTexel = [&](const Eigen::Array2d& texel) -> Size2 {
      return texel.max(0.0).min(resolution.cast<double>()).cast<int>();
    };
    return {clampTexel(toTexel(area.min()).array().floor()),
            clampTexel(toTexel(area.max()).array().ceil() + 1)};
  }

  [[nodiscard]] TexelRect getCoveringRect(const Vec2& point, double radius) const {
    return getCoveringRect({point - Vec2::Constant(radius), point + Vec2::Constant(radius)});
  }

  /// Returns the integer texel offset that moves the centre nearest to `target`.
  [[nodiscard]] Vec2 computeScrollOffset(const Vec2& target) const {
    return ((target - center).array() / getTexelSize().array() + 0.5).floor();
  }
  [[nodiscard]] GridDomain translateByTexels(const Vec2& texels) const {
    return {center + getTexelSize().cwiseProduct(texels), size, resolution};
  }
};

}  // namespace tarn
