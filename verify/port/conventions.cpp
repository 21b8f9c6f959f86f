#include "verify/port/conventions.h"

#include "core/base/parallel.h"
#include "core/base/tolerance.h"
#include "core/compare/remap.h"
#include "core/kernels/quantize.h"

namespace tarn::port {
namespace {

/// Returns the swizzle equivalent to the signed permutation `matrix`, in the syntax of `Remap`.
std::string formatSwizzle(const Mat3& matrix) {
  std::string swizzle;
  for (int row = 0; row < 3; ++row) {
    int column = 0;
    matrix.row(row).cwiseAbs().maxCoeff(&column);
    swizzle += std::string(matrix(row, column) < 0 ? "-" : "") + "xyz"[column];
  }
  return swizzle;
}

}  // namespace

float Encoding::quantize(float value) const {
  const float encoded = kernels::quantizeValue(TexelFormat{storage}, static_cast<float>(gain * value + bias));
  return static_cast<float>((encoded - bias) / gain);
}

void Encoding::quantize(Image& image) const {
  if (storage == Storage::F32 && gain == 1 && bias == 0) return;
  parallelFor(image.height(), [&](int j) {
    for (int c = 0; c < image.getChannelCount(); ++c) {
      for (float& value : image[c].row(j)) value = quantize(value);
    }
  });
}

float Encoding::clamp(float value) const {
  return isUnorm(storage) ? static_cast<float>((std::clamp(gain * value + bias, 0.0, 1.0) - bias) / gain)
                          : value;
}

float Encoding::getRoundingError(float value) const {
  // Direct3D allows an error of 0.6 ULP in a conversion to unorm.
  float ulps = isUnorm(storage) ? 0.6F : 0.5F;
  if (storage == Storage::F16Rtz) ulps = 1;
  return ulps * getUlpSize(storage, static_cast<float>(gain * value + bias)) /
         static_cast<float>(std::abs(gain));
}

Mat3 Conventions::getAxisMatrix() const {
  Mat3 matrix = Mat3::Identity();
  if (axes == Axes::XzMinusY || axes == Axes::XMinusYz) matrix(1, 1) = -1;
  if (axes == Axes::Xzy || axes == Axes::XzMinusY) matrix.row(1).swap(matrix.row(2));
  return matrix;
}

Image Conventions::toPort(Image image, QuantityKind kind, const Encoding& encoding) const {
  Remap remap{.flipX = transpose ? flipY : flipX, .flipY = transpose ? flipX : flipY, .transpose = transpose};
  if (kind == QuantityKind::Spatial && axes != Axes::Xyz) remap.channels = formatSwizzle(getAxisMatrix());
  if (kind == QuantityKind::Horizontal) remap.channels = getAxisMatrix().col(1).sum() < 0 ? "x-y" : "xy";
  return Remap{.gain = 1 / encoding.gain, .bias = -encoding.bias / encoding.gain}.undoOnImage(
      remap.undoOnImage(std::move(image)));
}

Image Conventions::toTarn(Image image, QuantityKind kind, const Encoding& encoding) const {
  Remap remap{
      .flipX = flipX, .flipY = flipY, .transpose = transpose, .gain = encoding.gain, .bias = encoding.bias};
  if (kind == QuantityKind::Spatial && axes != Axes::Xyz) {
    remap.channels = formatSwizzle(getAxisMatrix().transpose());
  }
  if (kind != QuantityKind::Horizontal) return remap.undoOnImage(std::move(image));

  remap.channels = getAxisMatrix().col(1).sum() < 0 ? "x-y" : "xy";
  const Image horizontal = remap.undoOnImage(std::move(image));
  return generateImage(horizontal.size(), 3,
                       [&](int i, int j) { return Rgb(horizontal[0](i, j), horizontal[1](i, j), 0); });
}

}  // namespace tarn::port
