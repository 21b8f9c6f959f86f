#pragma once

#include "core/kernels/game_kernels.h"
#include "core/kernels/lookup.h"

// Per-pixel formulas of the game's water. docs/passes.md documents them.
namespace tarn::kernels {

constexpr float kTwoPi = 6.28318531F;

template <class V>
Vector<V> broadcastVector(const Vector<float>& v) {
  return {V(v.x), V(v.y), V(v.z)};
}

template <class V>
V dot(const Vector<V>& a, const Vector<V>& b) {
  return (a.x * b.x + a.y * b.y) + a.z * b.z;
}

template <class V>
V absLanes(V value) {
  return maxExact(value, negateLanes(value));
}

/// Applies `function` to the x components of `vectors`, then to the y and z components.
template <class Function, class... Vectors>
[[gnu::always_inline]] inline auto mapComponents(Function function, const Vectors&... vectors) {
  using V = decltype(function(vectors.x...));
  return Vector<V>{function(vectors.x...), function(vectors.y...), function(vectors.z...)};
}

/// Returns e^-x for x >= 0, with a relative error under 3e-7·(1 + x). Library exponentials differ between
/// instruction sets.
template <class V>
V approximateNegExp(V x) {
  const V exponent = minExact(V(127.0F), x * V(1.44269504F));
  const V rounded = roundToNearest(exponent);
  const V remainder = rounded - exponent;
  V series(1.54035304e-4F);  // Taylor series of 2^remainder.
  for (const float coefficient :
       {1.33335581e-3F, 9.61812911e-3F, 5.55041087e-2F, 0.240226507F, 0.693147181F, 1.0F}) {
    series = series * remainder + V(coefficient);
  }
  return series *
         __builtin_bit_cast(V, truncateToInt((V(127.0F) - rounded) * V(0x1p23F)));  // Bits of 2^-rounded.
}

template <class V>
struct ViewRay {
  Vector<V> ray;  ///< Advances one metre along the camera's axis.
  V length;

  ViewRay(const GameView& view, V u, V v)
      : ray(mapComponents(
            [&](float forward, float perU, float perV) {
              return (V(forward) + (u - V(0.5F)) * V(perU)) + (v - V(0.5F)) * V(perV);
            },
            view.forward, view.perU, view.perV)),
        length(sqrtExact(dot(ray, ray))) {}

  [[nodiscard]] Vector<V> getDirection() const {
    const V scale = divideExact(V(1.0F), length);
    return {ray.x * scale, ray.y * scale, ray.z * scale};
  }
};

/// The underwater segment of a view ray. Depths are measured from the water level.
template <class V>
struct WaterSegment {
  Vector<V> direction;
  V length, nearDepth, farDepth;
};

template <class V>
WaterSegment<V> getSegmentFromBelow(const GameView& view, const ViewRay<V>& viewRay, V depth, V farDepth) {
  return {viewRay.getDirection(), depth * viewRay.length, maxExact(V(0.0F), V(-view.height)), farDepth};
}

/// Returns the segment refracted by flat water that descends as far as the unrefracted ray does over
/// `thickness`.
template <class V>
WaterSegment<V> getSegmentFromAbove(float ior, const ViewRay<V>& viewRay, V thickness, V farDepth) {
  const Vector<V>& ray = viewRay.ray;
  const V descent =
      maxExact(V(1e-6F), sqrtExact(V(ior * ior - 1) * (viewRay.length * viewRay.length) + ray.z * ray.z));
  const V length = V(ior) * viewRay.length;
  const V scale = divideExact(V(1.0F), length);
  return {{ray.x * scale, ray.y * scale, negateLanes(descent) * scale},
          divideExact(thickness * absLanes(ray.z) * length, descent),
          V(0.0F),
          farDepth};
}

/// Returns `color` attenuated on the light's path down and along `segment`, plus the in-scattered radiance
/// along `segment`. In-scattered light is attenuated on both paths too, and its integral has a closed form.
template <class V>
Vector<V> applyWaterMedium(const GameMedium& medium, const WaterSegment<V>& segment, const Vector<V>& color) {
  const float g = medium.anisotropy;
  const V denominator =
      V(1 + g * g) - V(2 * g) * dot(segment.direction, broadcastVector<V>(medium.sunDirection));
  const V phase =
      divideExact(V(1 - g * g), denominator * sqrtExact(denominator));  // Henyey and Greenstein's, times 4π.
  const V nearPath = V(medium.pathPerDepth) * segment.nearDepth;
  const V farPath = V(medium.pathPerDepth) * segment.farDepth + segment.length;
  const auto shadeChannel = [&](V light, float extinction, float scattering, float sunlight, float skylight) {
    const V near = approximateNegExp(V(extinction) * nearPath);
    const V far = approximateNegExp(V(extinction) * farPath);
    const V x = V(extinction) * (farPath - nearPath);
    const V mean = selectLanes(absLanes(x) < V(1.0F / 32), near * (V(1.0F) - x * (V(0.5F) - x * V(1.0F / 6))),
                               divideExact(near - far, x));
    const V source = V(scattering / (2 * kTwoPi)) * (V(sunlight) * phase + V(skylight));
    return light * far + source * (segment.length * mean);
  };
  return mapComponents(shadeChannel, color, medium.extinction, medium.scattering, medium.sunlight,
                       medium.skylight);
}

template <class V>
FixedArray<V, 2> applyGroundMapping(const GroundMapping& mapping, V x, V y) {
  return {V(mapping.originX) + x * V(mapping.scaleX), V(mapping.originY) + y * V(mapping.scaleY)};
}

/// Returns the caustic factor on sunlight at `depth` along `ray`, a point `depthBelowWater` under the water
/// level.
template <class V>
V sampleCaustics(const GameUniforms& uniforms, const Vector<V>& ray, V depth, V depthBelowWater) {
  const GameCaustics& caustics = uniforms.caustics;
  const V contrast = V(caustics.strength) * minExact(V(1.0F), depthBelowWater * V(1 / caustics.depth)) *
                     maxExact(V(0.0F), V(1.0F) - depth * V(1 / caustics.range));
  if (!isAnyLaneSet(contrast > V(0.0F))) return V(1.0F);

  const Vector<float>& sun = uniforms.medium.sunDirection;
  const V x = ray.x * depth + depthBelowWater * V(sun.x / sun.z);  // The light's entry point on the surface.
  const V y = ray.y * depth + depthBelowWater * V(sun.y / sun.z);
  const auto wrapToTexel = [](V tiles, int side) {
    const V count(static_cast<float>(side - 1));
    const V texel = (tiles - roundToNearest(tiles)) * count - V(0.5F);
    return selectLanes(texel < V(0.0F), texel + count, texel);
  };
  const auto sampleLayer = [&](const GroundMapping& mapping) {
    const FixedArray<V, 2> coordinates = applyGroundMapping(mapping, x, y);
    const ConstFloatView& map = caustics.map;
    return BilinearLookup<V>(map, wrapToTexel(coordinates[0], map.width),
                             wrapToTexel(coordinates[1], map.height))
        .sample(map);
  };
  return V(1.0F) +
         contrast *
             ((sampleLayer(caustics.firstLayer) + sampleLayer(caustics.secondLayer)) * V(0.5F) - V(1.0F));
}

template <class V>
V computeShoreFade(const GameShore& shore, const Vector<V>& ray, V waterDepth) {
  const ConstFloatView& heights = shore.heights;
  if (heights.origin == nullptr) return V(1.0F);
  const FixedArray<V, 2> coordinates =
      applyGroundMapping(shore.mapping, ray.x * waterDepth, ray.y * waterDepth);
  const V waterColumn = (V(shore.eyeZ) + ray.z * waterDepth) -
                        BilinearLookup<V>(heights, coordinates[0], coordinates[1]).sample(heights);
  const V edgeDistance =
      minExact(minExact(coordinates[0], V(static_cast<float>(heights.width - 1)) - coordinates[0]),
               minExact(coordinates[1], V(static_cast<float>(heights.height - 1)) - coordinates[1]));
  return selectLanes(edgeDistance < V(0.0F), V(1.0F), saturate(waterColumn * V(1 / shore.fade)));
}

/// A view ray's interaction with the water surface: the Fresnel reflectance, and the reflected or refracted
/// direction toward the sky.
template <class V>
struct WaterInterface {
  V reflectance;
  Vector<V> skyDirection;

  WaterInterface(const GameUniforms& uniforms, const Vector<V>& direction, const Vector<V>& normal) {
    const V ior(uniforms.ior);
    const bool isBelow = uniforms.view.isSubmerged;
    const V signedCosine = dot(direction, normal);
    const V cosine = saturate(isBelow ? signedCosine : negateLanes(signedCosine));
    const V airCosine =
        isBelow ? sqrtExact(maxExact(V(0.0F), V(1.0F) - ior * ior * (V(1.0F) - cosine * cosine))) : cosine;
    skyDirection = mapComponents(
        [&](V d, V n) {
          return isBelow ? ior * d + (airCosine - ior * cosine) * n : d + (cosine + cosine) * n;
        },
        direction, normal);

    const float sqrtF0 = (uniforms.ior - 1) / (uniforms.ior + 1);
    const V grazing = V(1.0F) - airCosine;
    const V squared = grazing * grazing;
    reflectance = lerpLanes(V(sqrtF0 * sqrtF0), V(1.0F), squared * squared * grazing);  // Schlick, 1994.
  }
};

/// Evaluates the normalised Phong lobe. The dot product of two unit vectors has too little precision for so
/// high an exponent, so the logarithm of the cosine is computed from their difference.
template <class V>
V evaluateSunLobe(const GameSurface& surface, const Vector<V>& direction) {
  const Vector<V> difference =
      mapComponents([](V d, float sun) { return d - V(sun); }, direction, surface.sunDirection);
  const V oneMinusCosine = minExact(V(1.0F), dot(difference, difference) * V(0.5F));
  const V t = divideExact(oneMinusCosine, V(2.0F) - oneMinusCosine);
  const V tt = t * t;
  const V minusLog = t * (V(2.0F) + tt * (V(2.0F / 3) + tt * (V(2.0F / 5) + tt * V(2.0F / 7))));
  return V((surface.specularPower + 1) / kTwoPi) * approximateNegExp(V(surface.specularPower) * minusLog);
}

}  // namespace tarn::kernels
