#pragma once

#include <optional>

#include "core/scene/lighting.h"

namespace tarn {

/// An interval of distances along a ray.
struct RaySegment {
  double start, length;
};

/// Homogeneous absorption and scattering, per metre.
class Medium {
 public:
  Medium(const Rgb& absorption, const Rgb& scattering, double anisotropy)
      : scattering_(scattering), extinction_(absorption + scattering), anisotropy_(anisotropy) {}

  [[nodiscard]] bool hasScattering() const { return (scattering_ > 0).any(); }
  [[nodiscard]] double getAnisotropy() const { return anisotropy_; }

  /// Evaluates the Beer-Lambert law.
  [[nodiscard]] Rgb evaluateTransmittance(double distance) const {
    return computeAttenuation(extinction_, distance);
  }

  /// Samples a scattering distance conditioned on lying within `length`, and returns it with its weight. For
  /// uniform `u`, the pdf is proportional to the transmittance.
  [[nodiscard]] std::pair<double, Rgb> sampleDistanceWithin(double length, double u) const {
    const double extinction = std::max<double>(extinction_.minCoeff(), 1e-6);
    const double opacity = -std::expm1(-extinction * length);
    const double distance = -std::log1p(-u * opacity) / extinction;
    return {distance, scattering_ * evaluateTransmittance(distance) *
                          static_cast<float>(opacity / (extinction * (1 - u * opacity)))};
  }

  /// Updates `throughput` over at most `distance`, and returns the free-flight distance if the ray scatters.
  /// One channel, chosen in proportion to its throughput, samples the distance, and all three are weighted by
  /// the combined pdf.
  std::optional<double> sampleFreeFlight(double distance, const Vec2& u, Rgb& throughput) const {
    const Rgb channelProbabilities = throughput / throughput.sum();
    const int channel = static_cast<int>(u.y() >= channelProbabilities[0]) +
                        static_cast<int>(u.y() >= channelProbabilities[0] + channelProbabilities[1]);
    const double freeFlight = -std::log(1 - u.x()) / scattering_[channel];
    const bool hasScattered = freeFlight < distance;
    if (hasScattered) distance = freeFlight;
    const Rgb eventCoefficients = hasScattered ? scattering_ : Rgb::Ones();
    const float pdf =
        (channelProbabilities * eventCoefficients * computeAttenuation(scattering_, distance)).sum();
    throughput *= pdf > 0 ? Rgb(eventCoefficients * evaluateTransmittance(distance) / pdf) : Rgb::Zero();
    return hasScattered ? std::optional(distance) : std::nullopt;
  }

 private:
  static Rgb computeAttenuation(const Rgb& coefficients, double distance) {
    return (-coefficients * static_cast<float>(std::min(distance, 1e30))).exp();
  }

  Rgb scattering_;
  Rgb extinction_;
  double anisotropy_;
};

}  // namespace tarn
