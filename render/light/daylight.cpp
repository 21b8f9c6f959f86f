#include "render/light/daylight.h"

#include "core/base/noise.h"
#include "core/base/panorama.h"
#include "core/base/parallel.h"

// The clear sky is that of Preetham, Shirley and Smits, "A Practical Analytic Model for Daylight", 1999.
namespace tarn {
namespace {

using Yxy = Eigen::Array3d;  ///< Luminance and chromaticity.

class PreethamSky {
 public:
  PreethamSky(double turbidity, const Vec3& sun) : sun_(sun) {
    // Perez's coefficients A to E, for Y, x and y.
    const Eigen::Array<double, 3, 5> turbiditySlopes{{0.1787, -0.3554, -0.0227, 0.1206, -0.0670},
                                                     {-0.0193, -0.0665, -0.0004, -0.0641, -0.0033},
                                                     {-0.0167, -0.0950, -0.0079, -0.0441, -0.0109}};
    const Eigen::Array<double, 3, 5> base{{-1.4630, 0.4275, 5.3251, -2.5771, 0.3703},
                                          {-0.2592, 0.0008, 0.2125, -0.8989, 0.0452},
                                          {-0.2608, 0.0092, 0.2102, -1.6537, 0.0529}};
    perez_ = base + turbidity * turbiditySlopes;

    const Eigen::Matrix<double, 3, 4> zenithX{{0.00166, -0.00375, 0.00209, 0},
                                              {-0.02903, 0.06377, -0.03202, 0.00394},
                                              {0.11693, -0.21196, 0.06052, 0.25886}};
    const Eigen::Matrix<double, 3, 4> zenithY{{0.00275, -0.00610, 0.00317, 0},
                                              {-0.04214, 0.08970, -0.04153, 0.00516},
                                              {0.15346, -0.26756, 0.06670, 0.26688}};
    const double sunZenithAngle = std::acos(std::clamp(sun.z(), 0.0, 1.0));
    const Vec3 turbidityPowers(square(turbidity), turbidity, 1);
    const Eigen::Vector4d anglePowers(sunZenithAngle * square(sunZenithAngle), square(sunZenithAngle),
                                      sunZenithAngle, 1);
    const double kilocandelas =
        (4.0453 * turbidity - 4.9710) * std::tan((4.0 / 9 - turbidity / 120) * (kPi - 2 * sunZenithAngle)) -
        0.2155 * turbidity + 2.4192;

    constexpr double kRadiancePerKilocandela =
        0.035;  // Keeps the default sun's typical fraction of the light.
    const double twilight = std::exp(25 * std::min(0.0, sun.z()));
    scale_ = Yxy(kilocandelas * kRadiancePerKilocandela * twilight,
                 turbidityPowers.dot(zenithX * anglePowers), turbidityPowers.dot(zenithY * anglePowers)) /
             evaluatePerez(1, std::cos(sunZenithAngle));
  }

  [[nodiscard]] Rgb evaluateRadiance(const Vec3& direction) const {
    const Mat3 xyzToRgb{{3.2406, -1.5372, -0.4986}, {-0.9689, 1.8758, 0.0415}, {0.0557, -0.2040, 1.0570}};
    // The model turns pink within a few degrees of the horizon, so the horizon reuses the sky just above it.
    const Yxy sky =
        scale_ * evaluatePerez(std::hypot(direction.z(), 0.12), std::clamp(direction.dot(sun_), -1.0, 1.0));
    return (xyzToRgb * Vec3(sky[1], sky[2], 1 - sky[1] - sky[2]) * (sky[0] / sky[2]))
        .cast<float>()
        .array()
        .max(0.0F);
  }

 private:
  [[nodiscard]] Yxy evaluatePerez(double cosZenith, double cosSun) const {
    return (1 + perez_.col(0) * (perez_.col(1) / cosZenith).exp()) *
           (1 + perez_.col(2) * (perez_.col(3) * std::acos(cosSun)).exp() + perez_.col(4) * square(cosSun));
  }

  Vec3 sun_;
  Eigen::Array<double, 3, 5> perez_;
  Yxy scale_;
};

/// Blends in a planar noise layer, brighter on the side toward the sun, that fades out at the horizon.
Rgb addClouds(const Rgb& clearRadiance, const Rgb& cloudRadiance, double coverage, const Vec3& direction,
              const Vec3& sun) {
  const Vec2 layerPosition = 2.2 * direction.head<2>() / (direction.z() + 0.12);
  const double threshold = mix(0.72, 0.2, coverage);
  const double thickness = sampleFractalNoise(layerPosition, 7, 6) - threshold;
  if (thickness <= 0) return clearRadiance;
  const double sunwardThickness = sampleFractalNoise(layerPosition + 0.15 * sun.head<2>(), 7, 3) - threshold;
  const auto shade = static_cast<float>(mix(1.0, 0.55, smoothstep(0.0, 0.3, sunwardThickness)));
  const auto opacity =
      static_cast<float>(smoothstep(0.0, 0.16, thickness) * smoothstep(0.0, 0.15, direction.z()));
  return mix<Rgb>(clearRadiance, cloudRadiance * shade + 0.25F * clearRadiance, opacity);
}

}  // namespace

Texture bakeDaylight(const SkySettings& sky, const Vec3& sunDirection) {
  const PreethamSky clearSky(sky.turbidity, sunDirection);
  const float zenithLuminance = computeLuminance(clearSky.evaluateRadiance(Vec3::UnitZ()));
  const Rgb ground = zenithLuminance * Rgb(0.85F, 0.9F, 0.95F);
  const Rgb cloud = zenithLuminance * mix<Rgb>({4.2F, 3.0F, 2.3F}, {4.0F, 3.9F, 3.7F},
                                               static_cast<float>(smoothstep(0.0, 0.4, sunDirection.z())));

  const Size2 size = sky.clouds > 0 ? Size2(1280, 640) : Size2(256, 128);
  Texture panorama(size);
  parallelFor(size.y(), [&](int j) {
    for (int i = 0; i < size.x(); ++i) {
      const Vec3 direction = panoramaToDirection({(i + 0.5) / size.x(), (j + 0.5) / size.y()});
      const auto groundWeight = static_cast<float>(smoothstep(0.0, -0.25, direction.z()));
      Rgb radiance =
          groundWeight < 1 ? mix(clearSky.evaluateRadiance(direction), ground, groundWeight) : ground;
      if (sky.clouds > 0 && direction.z() > 0) {
        radiance = addClouds(radiance, cloud, sky.clouds, direction, sunDirection);
      }
      panorama(i, j) = radiance;
    }
  });
  return panorama;
}

}  // namespace tarn
