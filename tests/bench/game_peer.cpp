#include "tests/bench/game_peer.h"

#include <algorithm>
#include <cmath>
#include <numbers>

// Also built with -ffast-math. The scattered colour and the mask are interleaved, so a lookup reads one
// vector.
namespace tarn::bench {
namespace {

using Float4 [[gnu::vector_size(16), gnu::aligned(4)]] = float;

constexpr float kPiFloat = std::numbers::pi_v<float>;

Float4 toFloat4(const Vector<float>& v) { return Float4{v.x, v.y, v.z, 0}; }
float dot3(Float4 a, Float4 b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
float loadTexel(const ConstFloatView& plane, int i, int j) { return plane.origin[j * plane.stride + i]; }
Float4 loadTexel(const ConstVectorViews& planes, int i, int j) {
  return Float4{loadTexel(planes.x, i, j), loadTexel(planes.y, i, j), loadTexel(planes.z, i, j), 0};
}

template <class Fetch>
auto filterBilinear(int width, int height, float x, float y, Fetch fetch) {
  x = std::clamp(x, 0.0F, static_cast<float>(width - 1));
  y = std::clamp(y, 0.0F, static_cast<float>(height - 1));
  const int i = static_cast<int>(x);
  const int j = static_cast<int>(y);
  const auto sampleRow = [&](int rowIndex) {
    const auto left = fetch(i, rowIndex);
    return left + (fetch(std::min(i + 1, width - 1), rowIndex) - left) * (x - static_cast<float>(i));
  };
  const auto upper = sampleRow(j);
  return upper + (sampleRow(std::min(j + 1, height - 1)) - upper) * (y - static_cast<float>(j));
}

float filterBilinear(const ConstFloatView& plane, float x, float y) {
  return filterBilinear(plane.width, plane.height, x, y,
                        [&](int i, int j) { return loadTexel(plane, i, j); });
}

float getTexelCenter(int index, int count) {
  return (static_cast<float>(index) + 0.5F) / static_cast<float>(count);
}

Float4 computeViewRay(const GameView& view, float u, float v) {
  return toFloat4(view.forward) + (u - 0.5F) * toFloat4(view.perU) + (v - 0.5F) * toFloat4(view.perV);
}

Float4 applyFog(const GameMedium& medium, Float4 radiance, Float4 direction, float length, float startDepth,
                float endDepth) {
  const float g = medium.anisotropy;
  const float denominator = 1 + g * g - 2 * g * dot3(direction, toFloat4(medium.sunDirection));
  const Float4 source = toFloat4(medium.scattering) *
                        (toFloat4(medium.sunlight) * ((1 - g * g) / (denominator * std::sqrt(denominator))) +
                         toFloat4(medium.skylight)) *
                        (length / (4 * kPiFloat));
  const Float4 a = toFloat4(medium.extinction) * (medium.pathPerDepth * startDepth);
  const Float4 b = toFloat4(medium.extinction) * (medium.pathPerDepth * endDepth + length);
  for (int c = 0; c < 3; ++c) {
    const float nearTransmittance = startDepth > 0 ? std::exp(-a[c]) : 1;
    const float farTransmittance = b[c] < 80 ? std::exp(-b[c]) : 0;
    const float x = b[c] - a[c];
    radiance[c] =
        radiance[c] * farTransmittance +
        source[c] * (std::abs(x) < 1e-3F ? nearTransmittance : (nearTransmittance - farTransmittance) / x);
  }
  return radiance;
}

float computeCausticFactor(const GameUniforms& u, Float4 point, float depth, float depthBelowSurface) {
  const GameCaustics& caustics = u.caustics;
  if (depth >= caustics.range) return 1;
  const Float4 entry = point + toFloat4(u.medium.sunDirection) * (depthBelowSurface * u.medium.pathPerDepth);
  const auto wrapCoordinate = [](float tiles, int side) {
    tiles -= 0.5F / static_cast<float>(side - 1);
    return (tiles - std::floor(tiles)) * static_cast<float>(side - 1);
  };
  float sum = 0;
  for (const GroundMapping& layer : {caustics.firstLayer, caustics.secondLayer}) {
    sum += filterBilinear(caustics.map,
                          wrapCoordinate(layer.originX + entry[0] * layer.scaleX, caustics.map.width),
                          wrapCoordinate(layer.originY + entry[1] * layer.scaleY, caustics.map.height));
  }
  return 1 + (sum / 2 - 1) * caustics.strength * std::min(1.0F, depthBelowSurface / caustics.depth) *
                 (1 - depth / caustics.range);
}

float sampleShoreFade(const GameShore& shore, Float4 point) {
  const float x = shore.mapping.originX + point[0] * shore.mapping.scaleX;
  const float y = shore.mapping.originY + point[1] * shore.mapping.scaleY;
  if (x < 0 || y < 0 || x > static_cast<float>(shore.heights.width - 1) ||
      y > static_cast<float>(shore.heights.height - 1)) {
    return 1;
  }
  return std::clamp((shore.eyeZ + point[2] - filterBilinear(shore.heights, x, y)) / shore.fade, 0.0F, 1.0F);
}

Float4* castToPixels(std::vector<float>& floats) { return reinterpret_cast<Float4*>(floats.data()); }

Float4 shadeWaterPixel(const GameWaterJob& job, const Float4* scattered, int i, int j) {
  const GameUniforms& u = job.uniforms;
  const int width = job.depth.width;
  const int height = job.depth.height;
  const bool isSubmerged = u.view.isSubmerged;
  const Float4 ray = computeViewRay(u.view, getTexelCenter(i, width), getTexelCenter(j, height));
  const Float4 normal = loadTexel(job.normal, i, j);
  const float waterDepth = loadTexel(job.waterDepth, i, j);
  const float shore = sampleShoreFade(u.shore, ray * waterDepth);
  const float eta = isSubmerged ? u.ior : 1 / u.ior;

  const Float4 deflection{-ray[2] * normal[0], -ray[2] * normal[1], ray[0] * normal[0] + ray[1] * normal[1],
                          0};
  const auto sampleDistorted = [&](float strength, auto fetch) {
    const auto distortCoordinate = [&](int index, Float4 axis, int count) {
      const float coordinate =
          std::abs(getTexelCenter(index, count) + strength * dot3(deflection, axis) / dot3(axis, axis));
      return std::min(coordinate, 2 - coordinate) * static_cast<float>(count) - 0.5F;
    };
    return filterBilinear(width, height, distortCoordinate(i, toFloat4(u.view.perU), width),
                          distortCoordinate(j, toFloat4(u.view.perV), height), fetch);
  };
  const Float4 refraction = sampleDistorted(
      u.surface.refraction * (eta - 1) * shore * (1 - waterDepth / loadTexel(job.depth, i, j)),
      [&](int x, int y) {
        return scattered[scattered[y * width + x][3] > 0 ? y * width + x : j * width + i];
      });
  const float reflectionStrength = 2 * u.surface.reflection * shore;
  const Float4 reflection =
      sampleDistorted(reflectionStrength * std::abs(ray[2]) /
                          std::max(1e-9F, std::abs(ray[2]) + reflectionStrength * std::abs(deflection[2])),
                      [&](int x, int y) { return loadTexel(job.mirror, x, y); });

  const float length = std::sqrt(dot3(ray, ray));
  const Float4 direction = ray / length;
  const float cosine = std::clamp((isSubmerged ? 1.0F : -1.0F) * dot3(direction, normal), 0.0F, 1.0F);
  const float cosineInAir =
      isSubmerged ? std::sqrt(std::max(0.0F, 1 - eta * eta * (1 - cosine * cosine))) : cosine;
  const float f0 = std::pow((u.ior - 1) / (u.ior + 1), 2.0F);
  const float fresnel = shore * (f0 + (1 - f0) * std::pow(1 - cosineInAir, 5.0F));
  const float transmittance = (shore - fresnel) * eta * eta;
  const Float4 airDirection =
      isSubmerged ? eta * direction + (cosineInAir - eta * cosine) * normal : direction + 2 * cosine * normal;
  const float sunCosine = dot3(airDirection, toFloat4(u.surface.sunDirection));
  const float power = u.surface.specularPower;
  const float lobe =
      (1 - sunCosine) * power < 30 ? (power + 1) / (2 * kPiFloat) * std::pow(sunCosine, power) : 0;

  Float4 radiance = refraction * (1 - shore + transmittance) + reflection * fresnel +
                    toFloat4(u.surface.sunlight) *
                        (lobe * loadTexel(job.sunVisibility, i, j) * (isSubmerged ? transmittance : fresnel));
  radiance = radiance * (1 - loadTexel(job.cover, i, j)) + loadTexel(job.coverColor, i, j);
  return isSubmerged
             ? applyFog(u.medium, radiance, direction, waterDepth * length, std::max(0.0F, -u.view.height), 0)
             : radiance;
}

void applyBlur(const Float4* source, Float4* destination, int width, int height,
               const std::vector<float>& weights, bool alongRows) {
  const int kernelRadius = static_cast<int>(weights.size()) / 2;
#pragma omp parallel for schedule(static)
  for (int j = 0; j < height; ++j) {
    for (int i = 0; i < width; ++i) {
      Float4 sum{};
      for (int k = -kernelRadius; k <= kernelRadius; ++k) {
        sum += weights[k + kernelRadius] * source[alongRows ? j * width + std::clamp(i + k, 0, width - 1)
                                                            : std::clamp(j + k, 0, height - 1) * width + i];
      }
      destination[j * width + i] = sum;
    }
  }
}

}  // namespace

BaselineGameShader::BaselineGameShader(const GameSceneJob& scene, const GameWaterJob& water)
    : scene_(scene),
      water_(water),
      width_(scene.depth.width),
      height_(scene.depth.height),
      scattered_(size_t{4} * width_ * height_),
      image_(scattered_),
      bright_(scattered_.size() / 16),
      blurred_(bright_) {}

void BaselineGameShader::shadeScene() {
  const GameUniforms u = scene_.uniforms;
#pragma omp parallel for schedule(dynamic, 16)
  for (int j = 0; j < height_; ++j) {
    for (int i = 0; i < width_; ++i) {
      const float depth = loadTexel(scene_.depth, i, j);
      const float thickness = depth - loadTexel(scene_.waterDepth, i, j);
      Float4 radiance = loadTexel(scene_.color, i, j);
      if ((thickness > 0) != u.view.isSubmerged) {
        const Float4 ray = computeViewRay(u.view, getTexelCenter(i, width_), getTexelCenter(j, height_));
        const float length = std::sqrt(dot3(ray, ray));
        const float depthBelowSurface = std::max(0.0F, -u.view.height - ray[2] * depth);
        radiance += loadTexel(scene_.sun, i, j) *
                    (computeCausticFactor(u, ray * depth, depth, depthBelowSurface) - 1);
        if (u.view.isSubmerged) {
          radiance = applyFog(u.medium, radiance, ray / length, depth * length,
                              std::max(0.0F, -u.view.height), depthBelowSurface);
        } else {
          Float4 refracted = ray / (u.ior * length);
          refracted[2] = -std::sqrt(1 - refracted[0] * refracted[0] - refracted[1] * refracted[1]);
          radiance = applyFog(u.medium, radiance, refracted, thickness * std::abs(ray[2] / refracted[2]), 0,
                              depthBelowSurface);
        }
      }
      radiance[3] = thickness > 0 ? 1 : 0;
      castToPixels(scattered_)[j * width_ + i] = radiance;
    }
  }
}

void BaselineGameShader::shadeWater() {
  const GameWaterJob job = water_;
  const Float4* scattered = castToPixels(scattered_);
#pragma omp parallel for schedule(dynamic, 16)
  for (int j = 0; j < height_; ++j) {
    for (int i = 0; i < width_; ++i) {
      const Float4 scenePixel = scattered[j * width_ + i];
      castToPixels(image_)[j * width_ + i] =
          scenePixel[3] > 0 ? shadeWaterPixel(job, scattered, i, j) : scenePixel;
    }
  }
}

void BaselineGameShader::addBloom(float threshold, float ceiling, float radius, float strength) {
  const int width = width_ / 4;
  const int height = height_ / 4;
  Float4* image = castToPixels(image_);
  Float4* bright = castToPixels(bright_);
#pragma omp parallel for schedule(static)
  for (int n = 0; n < width * height; ++n) {
    Float4 sum{};
    for (int k = 0; k < 16; ++k) {
      const Float4 excess = image[(n / width * 4 + k / 4) * width_ + n % width * 4 + k % 4] - threshold;
      const Float4 positive = excess > 0 ? excess : Float4{};
      sum += positive < ceiling ? positive : Float4{} + ceiling;
    }
    bright[n] = sum / 16;
  }

  const float sigma = radius * static_cast<float>(width);
  const int kernelRadius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<float> weights(2 * kernelRadius + 1);
  float weightSum = 0;
  for (int k = -kernelRadius; k <= kernelRadius; ++k) {
    weightSum += weights[k + kernelRadius] =
        std::max(0.0F, std::exp(-static_cast<float>(k * k) / (2 * sigma * sigma)) - std::exp(-4.5F));
  }
  for (float& weight : weights) weight /= weightSum;
  applyBlur(bright, castToPixels(blurred_), width, height, weights, /*alongRows=*/true);
  applyBlur(castToPixels(blurred_), bright, width, height, weights, /*alongRows=*/false);

#pragma omp parallel for schedule(static)
  for (int j = 0; j < height_; ++j) {
    for (int i = 0; i < width_; ++i) {
      image[j * width_ + i] +=
          strength * filterBilinear(width, height, getTexelCenter(i, 4) - 0.5F, getTexelCenter(j, 4) - 0.5F,
                                    [&](int x, int y) { return bright[y * width + x]; });
    }
  }
}

const std::vector<float>& BaselineGameShader::shade(float threshold, float ceiling, float radius,
                                                    float strength) {
  shadeScene();
  shadeWater();
  addBloom(threshold, ceiling, radius, strength);
  return image_;
}

}  // namespace tarn::bench
