#include "render/procedural/fish_shader.h"

#include "core/base/noise.h"
#include "render/material/material_evaluation.h"
#include "render/procedural/fish_body.h"

namespace tarn {
namespace {

Rgb mixColors(const Rgb& color, const Rgb& target, double weight) {
  return mix(color, target, static_cast<float>(weight));
}

/// Returns 1 at zero `distance`, falling to 0 at `width`.
double evaluateLineMask(double distance, double width) {
  return 1 - smoothstep(0.0, width, std::abs(distance));
}

struct FishScale {
  double radialFraction;  ///< 0 at the centre, and 1 at the free edge.
  double random;
};

/// Scales are staggered discs, each overlapping those behind it. `position` is (backward, upward), in rows.
FishScale findFishScale(const Vec2& position, uint64_t seed) {
  constexpr double kRadius = 0.72;
  for (auto column = static_cast<int64_t>(std::ceil(2 * (position.x() - kRadius)));; ++column) {
    const double stagger = 0.5 * static_cast<double>(column & 1);
    const double row = std::rint(position.y() - stagger);
    const double distance = (position - Vec2(0.5 * static_cast<double>(column), row + stagger)).norm();
    if (!(distance >= kRadius)) {
      return {distance / kRadius, hashToUniform(seed, column, static_cast<int64_t>(row))};
    }
  }
}

BsdfParameters shadeEye(double radius) {
  const Rgb dark = Rgb::Constant(0.004F);
  const Rgb iris = mixColors({0.9F, 0.7F, 0.25F}, {0.4F, 0.25F, 0.06F}, smoothstep(0.5, 0.75, radius));
  const double irisMask = smoothstep(0.45, 0.5, radius) * (1 - 0.9 * smoothstep(0.7, 0.8, radius));
  return {MaterialType::Plastic, mixColors(dark, iris, irisMask), 0.15};
}

}  // namespace

double FishShader::evaluateMarking(double noseDistance, double height) const {
  const Vec2 position(noseDistance, 0.13 * height);
  const double edgeNoise = sampleFractalNoise(28 * position, seed_, 2) - 0.5;
  switch (school_.appearance.markings) {
    case Markings::Bars: {
      const double bar =
          (noseDistance - 0.012 * height + 0.018 * edgeNoise - 0.02 * hashToUniform(seed_, 1)) / 0.098;
      const double width = 0.36 * smoothstep(-0.95, 0.8, height) + 1e-3;
      return smoothstep(0.0, 0.7, evaluateLineMask(bar - std::rint(bar), 1.3 * width)) *
             smoothstep(-0.6, 0.0, height) * smoothstep(0.23, 0.26, noseDistance);
    }
    case Markings::Spots: {
      const Vec2 cell = (36 * position).array().floor();
      const auto getRandom = [&](int dimension) {
        return hashToUniform(seed_, static_cast<int64_t>(cell.x()), static_cast<int64_t>(cell.y()),
                             dimension);
      };
      const double distance =
          (36 * position - cell - Vec2(0.3 + 0.4 * getRandom(0), 0.3 + 0.4 * getRandom(1))).norm();
      return getRandom(2) < 0.55 + 0.7 * height
                 ? smoothstep(0.0, 0.4, evaluateLineMask(distance, 0.15 + 0.15 * getRandom(3)))
                 : 0;
    }
    case Markings::Stripe:
      return smoothstep(0.0, 0.6,
                        evaluateLineMask(height - 0.1 + 0.12 * edgeNoise, 0.12 + 0.2 * noseDistance)) *
             smoothstep(0.08, 0.2, noseDistance);
    case Markings::None:
      break;
  }
  return 0;
}

BsdfParameters FishShader::shadeTrunk(double noseDistance, double height) const {
  const FishAppearance& appearance = school_.appearance;
  const double gillDistance = noseDistance - (0.238 - 0.075 * square(height + 0.1));
  const double scaleMask = smoothstep(0.0, 0.012, gillDistance);
  const FishScale scale = findFishScale({noseDistance * 56, std::asin(height) * 6.5}, seed_);

  // Counter-shading: dark against the bottom from above, and pale against the sky from below.
  const double noisyHeight =
      height + 0.2 * (sampleFractalNoise(Vec2(22 * noseDistance, 3 * height), seed_ + 7, 3) - 0.5);
  Rgb color = mixColors(appearance.bellyColor, appearance.flankColor, smoothstep(-0.8, -0.1, noisyHeight));
  const double darkWeight =
      std::max(smoothstep(0.0, 0.92, noisyHeight), 0.9 * evaluateMarking(noseDistance, height));
  color = mixColors(color, appearance.backColor, darkWeight);

  const double lateralLine =
      evaluateLineMask(height - 0.45 * (1 - smoothstep(0.35, 0.8, noseDistance)), 0.035);
  const double napeMask = 1 - smoothstep(0.55, 0.8, height);
  const double gills = (0.75 * evaluateLineMask(gillDistance, 0.005) +
                        0.35 * evaluateLineMask(gillDistance + 0.062 + 0.02 * height, 0.004)) *
                       napeMask;
  const double mouth =
      evaluateLineMask(height + 0.1 + 5 * noseDistance, 0.2 - 2 * std::min(noseDistance, 0.08)) *
      (1 - smoothstep(0.05, 0.066, noseDistance));
  const double scaleShade =
      0.16 * scale.random + 0.3 * smoothstep(0.72, 1.0, scale.radialFraction) * smoothstep(-1.2, 0.0, height);
  const double shade = (1 - scaleMask * (scaleShade + 0.25 * lateralLine)) * (1 - gills) *
                       (1 - 0.85 * mouth) * (1 - 0.2 * hashToUniform(seed_, 0));

  // Crystals under the scales of the flanks and gill covers reflect far more than wet skin does.
  const double specularWeight =
      (1 - darkWeight) * smoothstep(-1.0, -0.5, height) * mix(0.8, 0.4 + 0.6 * scale.random, scaleMask);
  return {MaterialType::Plastic, color * static_cast<float>(shade),
          mix(0.3, 0.3 + 0.12 * scale.random, scaleMask), 0.02 + 0.2 * specularWeight * shade};
}

BsdfParameters FishShader::shadeFin(double ray, double radialFraction, bool isUpper) const {
  const FishAppearance& appearance = school_.appearance;
  const Rgb root = mixColors(appearance.flankColor, appearance.backColor, isUpper ? 0.85 : 0.45);
  const Rgb web = isUpper ? mixColors(mixColors(appearance.flankColor, appearance.bellyColor, 0.3),
                                      appearance.backColor, 0.62)
                          : appearance.finColor;
  const Rgb color = mixColors(root, web, smoothstep(0.05, 0.6, radialFraction));
  const double shade = (1 - 0.55 * evaluateLineMask(ray - std::rint(ray), 0.28)) *
                       (1 - 0.35 * smoothstep(0.8, 1.0, radialFraction));
  return {MaterialType::Plastic, color * static_cast<float>(shade), 0.45, 0.02, /*translucency=*/0.5};
}

ShadingResult FishShader::shade(const SurfacePoint& point, bool) const {
  if (school_.model) {
    return {evaluateMaterial(school_.model->material, point), school_.model->material.emission};
  }
  const Vec2 uv = point.uv.value_or(Vec2::Zero());
  const int offset = 3 * static_cast<int>(std::rint(uv.y() / 3));
  const double partCoordinate = std::clamp(uv.y() - offset, -1.0, 1.0);
  const auto part = static_cast<FishPart>(offset);
  if (part == FishPart::Trunk) return {shadeTrunk(uv.x(), partCoordinate)};
  return {part == FishPart::Eye ? shadeEye(partCoordinate)
                                : shadeFin(uv.x(), partCoordinate, part == FishPart::UpperFin)};
}

}  // namespace tarn
