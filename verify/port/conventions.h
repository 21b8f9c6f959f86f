#pragma once

#include "core/base/storage.h"
#include "verify/port/quantities.h"

namespace tarn::port {

/// A render target that stores `gain·value + bias`. All methods take and return decoded values.
struct Encoding {
  Storage storage = Storage::F32;
  double gain = 1;
  double bias = 0;

  static Encoding fromFormat(TexelFormat format) {
    return {format.storage, 1, isUnorm(format.storage) ? format.bias : 0};
  }

  /// Returns `value` after a write to the target and a read back.
  [[nodiscard]] float quantize(float value) const;
  void quantize(Image& image) const;
  /// Returns `value` clamped to the format's range, unrounded.
  [[nodiscard]] float clamp(float value) const;
  /// Returns the maximum error of `quantize` for a `value` within the format's range.
  [[nodiscard]] float getRoundingError(float value) const;
};

enum class Axes : uint8_t { Xyz, Xzy, XzMinusY, XMinusYz };

/// The intentional differences between a port's world and image conventions and Tarn's.
struct Conventions {
  Axes axes = Axes::Xyz;
  double unitsPerMetre = 1;
  bool velocityPerSecond = false;
  bool flipX = false;
  bool flipY = false;
  bool transpose = false;

  /// Converts `direction` from Tarn's axes to the port's. A 2D direction keeps the port's two horizontal
  /// axes, in order.
  [[nodiscard]] Vec3 toPort(const Vec3& direction) const { return getAxisMatrix() * direction; }
  [[nodiscard]] Vec2 toPort(const Vec2& direction) const {
    return {direction.x(), getAxisMatrix().col(1).sum() * direction.y()};
  }
  /// Converts `extents` from Tarn's columns and rows to the port's.
  [[nodiscard]] Vec2 extentsToPort(const Vec2& extents) const {
    return transpose ? Vec2(extents.reverse()) : extents;
  }
  [[nodiscard]] Vec2 uvToPort(const Vec2& uv) const { return flipUv(extentsToPort(uv)); }
  [[nodiscard]] Vec2 uvToTarn(const Vec2& uv) const { return extentsToPort(flipUv(uv)); }

  /// Converts `image` to the port's conventions, without rounding.
  [[nodiscard]] Image toPort(Image image, QuantityKind kind, const Encoding& encoding) const;
  /// Keeps any extra channels where the axes allow, as they are evidence for diagnosis.
  [[nodiscard]] Image toTarn(Image image, QuantityKind kind, const Encoding& encoding) const;

 private:
  [[nodiscard]] Mat3 getAxisMatrix() const;
  [[nodiscard]] Vec2 flipUv(const Vec2& uv) const {
    return {flipX ? 1 - uv.x() : uv.x(), flipY ? 1 - uv.y() : uv.y()};
  }
};

}  // namespace tarn::port
