#pragma once

#include "core/kernels/flip_kernels.h"
#include "core/kernels/weighted_sum.h"

// The per-pixel parts of FLIP: Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020.
namespace tarn::kernels {

/// Approximates pow(x, exponent) for x in [0, 1e30], within a few millionths. A library's `pow` would differ
/// between instruction sets.
template <class V>
V approximatePow(V x, V exponent) {
  const V positive = maxExact(x, V(1e-30F));
  V mantissa;
  V binaryExponent;
  if constexpr (kIsScalar<V>) {
    int integerExponent = 0;
    mantissa = __builtin_frexpf(positive, &integerExponent);
    binaryExponent = static_cast<float>(integerExponent);
  } else {
    auto integerExponent = xsimd::to_int(V(0.0F));
    mantissa = xsimd::frexp(positive, integerExponent);
    binaryExponent = xsimd::to_float(integerExponent);
  }
  // log2 m = (2/ln 2)·atanh(t) - 1/2, around m = 1/√2.
  const V t = divideExact(mantissa - V(0.70710678F), mantissa + V(0.70710678F));
  const V tt = t * t;
  const V series = V(2.88539008F) + tt * (V(0.96179669F) + tt * (V(0.57707802F) + tt * V(0.41219858F)));
  const V log = exponent * ((binaryExponent - V(0.5F)) + t * series);

  const V roundingBias(0x1.8p23F);
  const V nearest = (log + roundingBias) - roundingBias;
  const V u = (log - nearest) * V(0.69314718F);
  const V tail = V(1.0F / 6) + u * (V(1.0F / 24) + u * (V(1.0F / 120) + u * V(1.0F / 720)));
  V result = V(1.0F) + u * (V(1.0F) + u * (V(0.5F) + u * tail));
  if constexpr (kIsScalar<V>) {
    result = __builtin_ldexpf(result, static_cast<int>(nearest));
  } else {
    result = xsimd::ldexp(result, xsimd::to_int(nearest));
  }
  return selectLanes(x > V(0.0F), result, V(0.0F));
}

template <class V>
V combineChannels(const Vector<V>& c, float x, float y, float z) {
  return (c.x * V(x) + c.y * V(y)) + c.z * V(z);
}

/// Converts linear sRGB to XYZ relative to the D65 white. `relativeXyzToRgb` is the inverse.
template <class V>
Vector<V> rgbToRelativeXyz(const Vector<V>& c) {
  return {combineChannels(c, 0.43389539F, 0.37624237F, 0.18986224F),
          combineChannels(c, 0.21263682F, 0.71518298F, 0.07218020F),
          combineChannels(c, 0.01775242F, 0.10946563F, 0.87278195F)};
}

template <class V>
Vector<V> relativeXyzToRgb(const Vector<V>& c) {
  return {combineChannels(c, 3.08034199F, -1.53739897F, -0.54294302F),
          combineChannels(c, -0.92117840F, 1.87592998F, 0.04524841F),
          combineChannels(c, 0.05288129F, -0.20401121F, 1.15112991F)};
}

/// Converts `row` to the paper's YCxCz without its scales and offsets, which pass through a linear filter
/// unchanged.
template <class V>
void convertToOpponent(const FlipColorRow& row, int width) {
  for (int i = 0; i < width; i += kLaneCount<V>) {
    const auto toneMap = [&](const float* channel) {
      if (row.exposure == 0) return saturate(loadLanes<V>(channel + i));
      const V x = minExact(V(1e6F), maxExact(V(0.0F), loadLanes<V>(channel + i) * V(row.exposure)));
      return saturate(divideExact(x * (V(Aces::kA) * x + V(Aces::kB)),
                                  x * (V(Aces::kC) * x + V(Aces::kD)) + V(Aces::kE)));
    };
    const auto [x, y, z] = rgbToRelativeXyz<V>({toneMap(row.r), toneMap(row.g), toneMap(row.b)});
    storeLanes(row.r + i, y);
    storeLanes(row.g + i, x - y);
    storeLanes(row.b + i, y - z);
  }
}

/// Converts to CIELAB with chroma scaled by lightness: dark colours look less colourful, which is the Hunt
/// effect.
template <class V>
Vector<V> rgbToHuntLab(const Vector<V>& rgb) {
  const auto applyLabCurve = [](V t) {
    constexpr float kKnee = 6.0F / 29;
    return selectLanes(t > V(kKnee * kKnee * kKnee), approximatePow(t, V(1.0F / 3)),
                       t * V(1 / (3 * kKnee * kKnee)) + V(4.0F / 29));
  };
  const Vector<V> xyz = rgbToRelativeXyz<V>({saturate(rgb.x), saturate(rgb.y), saturate(rgb.z)});
  const V y = applyLabCurve(xyz.y);
  const V lightness = V(116.0F) * y - V(16.0F);
  return {lightness, lightness * V(5.0F) * (applyLabCurve(xyz.x) - y),
          lightness * V(2.0F) * (y - applyLabCurve(xyz.z))};
}

template <class V>
V computeLength(V x, V y) {
  return sqrtExact(x * x + y * y);
}

template <class V>
V absDifference(V a, V b) {
  return maxExact(a - b, b - a);
}

/// Returns the HyAB distance, to the power qc.
template <class V>
V computeColorDistance(const Vector<V>& rgb, const Vector<V>& other) {
  const Vector<V> a = rgbToHuntLab(rgb);
  const Vector<V> b = rgbToHuntLab(other);
  return approximatePow(absDifference(a.x, b.x) + computeLength(a.y - b.y, a.z - b.z), V(0.7F));
}

template <class V>
void updateMaxErrors(const FlipFilteredRow& reference, const FlipFilteredRow& test, float* errors,
                     int width) {
  // Compresses large differences: the upper 60% of the distance from green to blue maps to 5% of the scale.
  constexpr float kKnee = 0.4F;
  constexpr float kErrorAtKnee = 0.95F;
  const V zero(0.0F);
  const V one(1.0F);
  const V inverseMaxDistance =
      divideExact(one, computeColorDistance<V>({zero, one, zero}, {zero, zero, one}));
  for (int i = 0; i < width; i += kLaneCount<V>) {
    const auto loadRow = [=](const float* row) { return loadLanes<V>(row + i); };
    const auto loadColor = [&](const FlipFilteredRow& view) {
      return relativeXyzToRgb<V>({loadRow(view.y) + loadRow(view.redGreen), loadRow(view.y),
                                  loadRow(view.y) - loadRow(view.blueYellow)});
    };
    const V distance = computeColorDistance(loadColor(reference), loadColor(test)) * inverseMaxDistance;
    const V colorError =
        selectLanes(distance < V(kKnee), distance * V(kErrorAtKnee / kKnee),
                    V(kErrorAtKnee) + (distance - V(kKnee)) * V((1 - kErrorAtKnee) / (1 - kKnee)));
    const V edgeError = absDifference(computeLength(loadRow(reference.edgeX), loadRow(reference.edgeY)),
                                      computeLength(loadRow(test.edgeX), loadRow(test.edgeY)));
    const V pointError = absDifference(computeLength(loadRow(reference.pointX), loadRow(reference.pointY)),
                                       computeLength(loadRow(test.pointX), loadRow(test.pointY)));
    const V featureError = sqrtExact(maxExact(edgeError, pointError) * V(0.70710678F));
    storeLanes(errors + i, maxExact(loadRow(errors), approximatePow(colorError, one - featureError)));
  }
}

template <class V>
consteval FlipKernels instantiateFlip() {
  return {convertToOpponent<V>, sumWeightedTaps<V>, updateMaxErrors<V>};
}

}  // namespace tarn::kernels
