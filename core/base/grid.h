#pragma once

#include <cstring>
#include <span>

#include "core/base/buffer.h"
#include "core/base/grid_view.h"
#include "core/base/math.h"

namespace tarn {

/// Returns the distance in texels between the starts of consecutive rows.
ptrdiff_t computeRowStride(int width, int texelBytes);

/// One scalar per texel, laid out as `GridView` describes.
template <class Real>
class BasicGrid {
 public:
  /// Zero-initialised by default. Pass `Fill::Uninitialized` if the caller writes every texel.
  explicit BasicGrid(const Size2& size, Fill fill = Fill::Zeros)
      : width_(size.x()),
        height_(size.y()),
        stride_(computeRowStride(width_, sizeof(Real))),
        memory_((kMaxLanes + stride_ * height_) * sizeof(Real), fill) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] Size2 size() const { return {width_, height_}; }

  GridView<Real> getView() { return {getOrigin(), stride_, width_, height_}; }
  [[nodiscard]] GridView<const Real> getConstView() const { return {getOrigin(), stride_, width_, height_}; }

  std::span<Real> row(int j) { return {getOrigin() + j * stride_, static_cast<size_t>(width_)}; }
  [[nodiscard]] std::span<const Real> row(int j) const {
    return {getOrigin() + j * stride_, static_cast<size_t>(width_)};
  }

  Real& operator()(int i, int j) { return getOrigin()[j * stride_ + i]; }
  Real operator()(int i, int j) const { return getOrigin()[j * stride_ + i]; }

  void fill(Real value) {
    for (int j = 0; j < height_; ++j) std::ranges::fill(row(j), value);
  }

  /// Sets texel (i, j) to the previous value of (i, j) + `offset`, or to 0 if that is out of bounds.
  void scroll(const Size2& offset) {
    const int copyCount = std::max(0, width_ - std::abs(offset.x()));
    for (int n = 0; n < height_; ++n) {
      const int j = offset.y() >= 0 ? n : height_ - 1 - n;  // Each row is read before it is overwritten.
      const int sourceRow = j + offset.y();
      const std::span<Real> targetRow = row(j);
      if (copyCount == 0 || sourceRow < 0 || sourceRow >= height_) {
        std::ranges::fill(targetRow, Real{0});
        continue;
      }
      std::memmove(&targetRow[std::max(0, -offset.x())], &row(sourceRow)[std::max(0, offset.x())],
                   copyCount * sizeof(Real));
      std::ranges::fill(offset.x() >= 0 ? targetRow.subspan(copyCount) : targetRow.first(width_ - copyCount),
                        Real{0});
    }
  }

 private:
  [[nodiscard]] Real* getOrigin() const { return static_cast<Real*>(memory_.data()) + kMaxLanes; }

  int width_;
  int height_;
  ptrdiff_t stride_;
  Buffer memory_;
};

using Grid = BasicGrid<float>;

/// Returns the maximum absolute value, or NaN if any texel is NaN.
float computeMaxMagnitude(const Grid& grid);

/// Returns the approximate memory use of a float grid of `size` texels.
inline double estimateGridBytes(const Size2& size) {
  return static_cast<double>(computeRowStride(size.x(), sizeof(float)) * size.y() * sizeof(float));
}

}  // namespace tarn
