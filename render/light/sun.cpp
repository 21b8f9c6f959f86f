#include "render/light/sun.h"

#include "render/material/fresnel.h"
#include "render/material/scattering.h"

namespace tarn {
namespace {

/// Selection probabilities of the cones for the typical, an intermediate and the maximum slope.
constexpr std::array kConeProbabilities{0.6, 0.25, 0.15};

}  // namespace

Sun::Sun(const Scene& scene) : disc(scene.sun.direction, radians(scene.sun.diameter / 2)) {
  const bool isBelowHorizon = scene.sky.isDaylight() && scene.sun.direction.z() < 0;
  const double projectedSolidAngle = kPi * square(std::sin(radians(scene.sun.diameter / 2)));
  radiance = scene.sun.irradiance * static_cast<float>(isBelowHorizon ? 0 : 1 / projectedSolidAngle);
}

Rgb Sun::evaluateRadiance(const Vec3& direction, double minHalfAngle) const {
  // A cap's solid angle is pi times the square of its chord.
  const double solidAngle = std::max(disc.getSolidAngle(), kPi * square(minHalfAngle));
  if (kPi * (direction - disc.getAxis()).squaredNorm() > solidAngle) return Rgb::Zero();
  return radiance * static_cast<float>(disc.getSolidAngle() / solidAngle);
}

Vec3 refractSunDirection(const Vec3& toSun, double ior) {
  return -Fresnel(toSun.z(), ior).refract(toSun, Vec3::UnitZ());
}

RefractedSunSampler::RefractedSunSampler(const SunSettings& sun, double ior, double typicalSlope,
                                         double maxSlope) {
  const Vec3 airDirection =
      Vec3(sun.direction.x(), sun.direction.y(), std::max(sun.direction.z(), 0.01)).normalized();
  const Vec3 waterDirection = refractSunDirection(airDirection, ior);
  const double deflectionPerSlope = 1 - airDirection.z() / (ior * waterDirection.z());
  for (const double slope : {typicalSlope, mix(typicalSlope, maxSlope, 0.3), maxSlope}) {
    cones_.emplace_back(waterDirection,
                        std::min(kPi / 2, radians(sun.diameter / 2) / ior + slope * deflectionPerSlope));
  }
}

Vec3 RefractedSunSampler::sample(Vec2 u) const {
  size_t cone = 0;
  for (double remaining = 1;
       cone + 1 < kConeProbabilities.size() && !sampleBernoulli(kConeProbabilities[cone] / remaining, u.x());
       ++cone) {
    remaining -= kConeProbabilities[cone];
  }
  return cones_[cone].sample(u);
}

double RefractedSunSampler::evaluatePdf(const Vec3& direction) const {
  double pdf = 0;
  for (size_t cone = 0; cone < kConeProbabilities.size(); ++cone) {
    pdf += kConeProbabilities[cone] * cones_[cone].evaluatePdf(direction);
  }
  return pdf;
}

}  // namespace tarn
