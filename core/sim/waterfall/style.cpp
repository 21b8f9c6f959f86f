#include "core/sim/waterfall/style.h"

namespace tarn {
namespace {

/// Wraps `distance` in double precision, so that the pattern is as precise after a day as at the start.
float wrapPanOffset(double distance) {
  return static_cast<float>(std::fmod(distance, kernels::kNoisePeriod));
}

}  // namespace

WaterfallShading createWaterfallStyle(const Waterfall& waterfall, double time) {
  const WaterfallAppearance& appearance = waterfall.appearance;
  const auto toColor = [](const Rgb& rgb) { return WaterfallShading::Color{rgb[0], rgb[1], rgb[2]}; };
  const double scrollDistance = appearance.speed * time / appearance.foamSize;
  const double thresholdBias =
      1 - 2 * appearance.foam;  // The noise is bell-shaped, so the range's ends are stretched.
  return {.water = toColor(appearance.color),
          .dark = toColor(appearance.darkColor),
          .foam = toColor(appearance.foamColor),
          .frequency = static_cast<float>(1 / appearance.foamSize),
          .foamPan = wrapPanOffset(scrollDistance * 0.25),
          .noisePan = wrapPanOffset(scrollDistance * 0.3),
          .distortion = static_cast<float>(appearance.distortion),
          .foamThreshold = static_cast<float>(thresholdBias * (0.55 + 0.7 * square(square(thresholdBias)))),
          .softness = static_cast<float>(appearance.softness)};
}

kernels::WaterfallTexel<float> computePointAttributes(const WaterfallMask& mask, const SurfacePoint& point) {
  const Waterfall& waterfall = mask.getWaterfall();
  const Triangles& mesh = waterfall.mesh->getTriangles();
  const Vec2 uvMetres = point.uv.value_or(Vec2::Zero()).cwiseProduct(waterfall.uvSpan);
  double highlightCoordinate =
      waterfall.appearance.highlight > 0 ? uvMetres.y() / waterfall.appearance.highlight : 2;
  if (!mesh.secondUvs.empty()) {
    highlightCoordinate = waterfall.mesh->interpolateAttribute(mesh.secondUvs, point).y();
  }
  const double highlightWeight =
      mesh.colors.empty()
          ? 1
          : std::clamp(waterfall.mesh->interpolateAttribute(mesh.colors, point).y(), 0.0, 1.0);
  const Vec3 position = waterfall.rotation * point.position;
  const bool isOutline =
      !mask.isMasked(position) && mask.isOnOutline(position, waterfall.rotation * point.normal);
  return {static_cast<float>(uvMetres.x()), static_cast<float>(uvMetres.y()),
          static_cast<float>(highlightCoordinate), static_cast<float>(highlightWeight),
          isOutline ? 1.0F : 0.0F};
}

FoamRings::FoamRings(const WaterfallMask& mask, double time)
    : waterfall_(mask.getWaterfall()),
      phase_(std::fmod(waterfall_.rings.speed * time / waterfall_.rings.spacing, 1)),
      pan_(wrapPanOffset(0.15 * time)) {
  constexpr int kSampleCount = 128;
  for (int n = 0; n < kSampleCount; ++n) {
    unmaskedFraction_ += mask.sampleOccluderHeight(waterfall_.base.sample((n + 0.5) / kSampleCount)) > 0
                             ? 0
                             : 1.0 / kSampleCount;
  }
}

float FoamRings::evaluate(const Vec2& point) const {
  const WaterfallRings& rings = waterfall_.rings;
  const Vec2 local = waterfall_.rotation.topLeftCorner<2, 2>().transpose() * point;
  const double distance = waterfall_.base.getBounds().exteriorDistance(local);
  if (distance >= rings.reach || unmaskedFraction_ == 0) return 0;

  // Bands start solid, and erode from their edges as they expand.
  const Eigen::Vector2f noisePosition = (local / (2.5 * rings.spacing)).cast<float>();
  const float distortionNoise = kernels::sampleSineNoise(noisePosition.x(), noisePosition.y() + pan_);
  const float gapNoise =
      kernels::sampleSineNoise(1.4F * noisePosition.y() + 5, 1.4F * noisePosition.x() - pan_);
  const float band = kernels::approximateSinTurns(static_cast<float>(
      distance / rings.spacing - phase_ + 0.6 * waterfall_.appearance.distortion * distortionNoise));
  const auto erosion = static_cast<float>(1 - unmaskedFraction_ * (1 - distance / rings.reach));
  return kernels::applySoftThreshold(
      band + 0.45F * gapNoise - mix(0.35F, 1.55F, square(erosion)) + 2.5F * std::max(0.0F, 1 - 6 * erosion),
      static_cast<float>(2 * waterfall_.appearance.softness));
}

}  // namespace tarn
