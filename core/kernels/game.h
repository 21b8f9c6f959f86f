#pragma once

#include "core/kernels/game_optics.h"
#include "core/kernels/weighted_sum.h"

// The game's water shading, as two full-screen kernels. Each computes several passes at once and stores the
// requested ones.
namespace tarn::kernels {

/// One SIMD vector of pixels in one screen row.
template <class V>
struct PixelBatch {
  int i, j;

  [[nodiscard]] V getX() const { return getLaneIndices<V>() + V(static_cast<float>(i)); }
  [[nodiscard]] V getY() const { return V(static_cast<float>(j)); }
  [[nodiscard]] ViewRay<V> getViewRay(const GameView& view, const ConstFloatView& screen) const {
    return {view, (getX() + V(0.5F)) * V(1 / static_cast<float>(screen.width)),
            (getY() + V(0.5F)) * V(1 / static_cast<float>(screen.height))};
  }

  [[nodiscard]] V load(const ConstFloatView& view) const {
    prefetchAhead<V>(getRow(view, j) + i);
    return loadLanes<V>(getRow(view, j) + i);
  }
  [[nodiscard]] Vector<V> load(const ConstVectorViews& views) const {
    return {load(views.x), load(views.y), load(views.z)};
  }

  void store(const FloatView& view, V value) const {
    if (view.origin == nullptr) return;
    prefetchAhead<V>(getRow(view, j) + i);
    storeLanes(getRow(view, j) + i, value);
  }
  void store(const VectorViews& views, const Vector<V>& value) const {
    store(views.x, value.x);
    store(views.y, value.y);
    store(views.z, value.z);
  }
};

template <class V>
Vector<V> selectVector(V mask, const Vector<V>& ifTrue, const Vector<V>& ifFalse) {
  return mapComponents([&](V a, V b) { return selectLanes(mask > V(0.0F), a, b); }, ifTrue, ifFalse);
}

template <class V>
[[gnu::flatten]] void shadeScenePixels(const GameSceneJob& job, PixelBatch<V> pixels) {
  const GameUniforms& uniforms = job.uniforms;
  const GameView& view = uniforms.view;
  const V depth = pixels.load(job.depth);
  const V waterDepth = pixels.load(job.waterDepth);
  const V mask = selectLanes(waterDepth < depth, V(1.0F), V(0.0F));
  const V underwater = view.isSubmerged ? V(1.0F) - mask : mask;
  Vector<V> color = pixels.load(job.color);
  V caustics(1.0F);
  if (isAnyLaneSet(underwater > V(0.0F))) {
    const ViewRay<V> viewRay = pixels.getViewRay(view, job.depth);
    const V depthBelowWater = maxExact(V(0.0F), V(-view.height) - viewRay.ray.z * depth);
    caustics = selectLanes(underwater > V(0.0F),
                           sampleCaustics(uniforms, viewRay.ray, depth, depthBelowWater), caustics);
    const Vector<V> lit = mapComponents([&](V total, V sun) { return total + sun * (caustics - V(1.0F)); },
                                        color, pixels.load(job.sun));
    const WaterSegment<V> segment =
        view.isSubmerged ? getSegmentFromBelow(view, viewRay, depth, depthBelowWater)
                         : getSegmentFromAbove(uniforms.ior, viewRay, depth - waterDepth, depthBelowWater);
    color = selectVector(underwater, applyWaterMedium(uniforms.medium, segment, lit), color);
  }
  pixels.store(job.mask, mask);
  pixels.store(job.caustics, caustics);
  pixels.store(job.scattering, color);
}

/// The screen-space offset of reflection and refraction lookups, caused by the surface's slope.
template <class V>
class ScreenDistortion {
 public:
  ScreenDistortion(const GameWaterJob& job, PixelBatch<V> pixels, const Vector<V>& ray,
                   const Vector<V>& normal, V shore)
      : job_(job),
        pixels_(pixels),
        absRayZ_(absLanes(ray.z)),
        deflection_{negateLanes(ray.z) * normal.x, negateLanes(ray.z) * normal.y,
                    ray.x * normal.x + ray.y * normal.y},
        shore_(shore) {}

  /// Samples the reflection. The distortion fades toward the horizon, beyond which the mirrored camera has no
  /// data.
  [[nodiscard]] Vector<V> sampleReflection() const {
    const V strength = V(2 * job_.uniforms.surface.reflection) * shore_;
    const BilinearLookup<V> lookup = createOffsetLookup(
        divideExact(strength * absRayZ_, maxExact(V(1e-9F), absRayZ_ + strength * absLanes(deflection_.z))));
    return mapComponents([&](const ConstFloatView& view) { return lookup.sample(view); }, job_.mirror);
  }

  /// Samples the refraction. A tap outside the water mask uses `pixelColor`: Sousa, "Generic Refraction
  /// Simulation", 2005.
  [[nodiscard]] Vector<V> sampleRefraction(float iorRatio, const Vector<V>& pixelColor) const {
    const GameSurface& surface = job_.uniforms.surface;
    const V parallax = V(1.0F) - divideExact(pixels_.load(job_.waterDepth), pixels_.load(job_.depth));
    const BilinearLookup<V> lookup =
        createOffsetLookup(V(surface.refraction * (iorRatio - 1)) * shore_ * parallax);
    const FixedArray<V, 4> mask = lookup.loadTaps(job_.mask);
    const V minMask(surface.masksRefraction ? 1.0F : 0.0F);
    const auto sampleChannel = [&](const ConstFloatView& view, V fallback) {
      FixedArray<V, 4> taps = lookup.loadTaps(view);
      unrollLoop<4>([&](int n) { taps[n] = selectLanes(mask[n] < minMask, fallback, taps[n]); });
      return lookup.interpolateTaps(taps);
    };
    return mapComponents(sampleChannel, job_.scattering, pixelColor);
  }

 private:
  /// Returns the lookup offset by `strength` times the deflection. Off-screen coordinates are mirrored, as
  /// clamping would smear the edge.
  [[nodiscard]] BilinearLookup<V> createOffsetLookup(V strength) const {
    const GameUniforms& uniforms = job_.uniforms;
    const auto offsetCoordinate = [&](V coordinate, const Vector<float>& axis, int pixelCount, float bias) {
      const float lengthSquared = (axis.x * axis.x + axis.y * axis.y) + axis.z * axis.z;
      const V shifted = coordinate + (strength * dot(deflection_, broadcastVector<V>(axis)) *
                                          V(static_cast<float>(pixelCount) / lengthSquared) +
                                      V(bias));
      const V mirrored = maxExact(shifted, V(-1.0F) - shifted);
      return minExact(mirrored, V(static_cast<float>(2 * pixelCount - 1)) - mirrored);
    };
    return {job_.mask,
            offsetCoordinate(pixels_.getX(), uniforms.view.perU, job_.mask.width, uniforms.lookupBiasX),
            offsetCoordinate(pixels_.getY(), uniforms.view.perV, job_.mask.height, uniforms.lookupBiasY)};
  }

  const GameWaterJob& job_;
  PixelBatch<V> pixels_;
  V absRayZ_;
  Vector<V> deflection_;  ///< First-order change of the ray due to the slope.
  V shore_;
};

template <class V>
struct WaterTerms {
  V shore, fresnel;
  Vector<V> refraction, reflection, specular, water;
};

template <class V>
WaterTerms<V> computeWaterTerms(const GameWaterJob& job, PixelBatch<V> pixels, const Vector<V>& background) {
  const GameUniforms& uniforms = job.uniforms;
  const GameView& view = uniforms.view;
  const ViewRay<V> viewRay = pixels.getViewRay(view, job.mask);
  const Vector<V> normal = pixels.load(job.normal);
  const V shore = computeShoreFade(uniforms.shore, viewRay.ray, pixels.load(job.waterDepth));
  const float iorRatio = view.isSubmerged ? uniforms.ior : 1 / uniforms.ior;
  const ScreenDistortion<V> distortion(job, pixels, viewRay.ray, normal, shore);
  const Vector<V> refraction = distortion.sampleRefraction(iorRatio, background);
  const Vector<V> reflection = distortion.sampleReflection();

  const WaterInterface<V> interaction(uniforms, viewRay.getDirection(), normal);
  const V fresnel = shore * interaction.reflectance;
  const V transmittance =
      (shore - fresnel) * V(iorRatio * iorRatio);  // Radiance in water is ior² that in air.
  const V glint = evaluateSunLobe(uniforms.surface, interaction.skyDirection) *
                  pixels.load(job.sunVisibility) * (view.isSubmerged ? transmittance : fresnel);
  const Vector<V> specular =
      mapComponents([&](float sun) { return V(sun) * glint; }, uniforms.surface.sunlight);

  const V transparency = V(1.0F) - pixels.load(job.cover);
  const auto compositeChannel = [&](V refracted, V reflected, V sun, V cover) {
    return ((refracted * ((V(1.0F) - shore) + transmittance) + reflected * fresnel) + sun) * transparency +
           cover;
  };
  Vector<V> water =
      mapComponents(compositeChannel, refraction, reflection, specular, pixels.load(job.coverColor));
  if (view.isSubmerged) {
    water = applyWaterMedium(uniforms.medium,
                             getSegmentFromBelow(view, viewRay, pixels.load(job.waterDepth), V(0.0F)), water);
  }
  return {shore, fresnel, refraction, reflection, specular, water};
}

template <class V>
[[gnu::flatten]] void shadeWaterPixels(const GameWaterJob& job, PixelBatch<V> pixels) {
  const V mask = pixels.load(job.mask);
  const V zero(0.0F);
  const Vector<V> black{zero, zero, zero};
  const WaterTerms<V> dry{zero, zero, black, black, black, pixels.load(job.scattering)};
  const WaterTerms<V> terms = isAnyLaneSet(mask > zero) ? computeWaterTerms(job, pixels, dry.water) : dry;
  pixels.store(job.shore, selectLanes(mask > zero, terms.shore, zero));
  pixels.store(job.fresnel, selectLanes(mask > zero, terms.fresnel, zero));
  pixels.store(job.refraction, selectVector(mask, terms.refraction, black));
  pixels.store(job.reflection, selectVector(mask, terms.reflection, black));
  pixels.store(job.specular, selectVector(mask, terms.specular, black));
  pixels.store(job.water, selectVector(mask, terms.water, dry.water));
}

template <class V, class Job, void (*kShade)(const Job&, PixelBatch<V>)>
void shadeRows(const Job& job, Range rows) {
  for (int j = rows.begin; j < rows.end; ++j) {
    for (int i = 0; i < job.depth.width; i += kLaneCount<V>) kShade(job, {i, j});
  }
}

template <class V>
void sumBloomExcess(const float* const* rows, float threshold, float maxExcess, float* result, int width) {
  for (int i = 0; i < width; i += kLaneCount<V>) {
    V sum(0.0F);
    unrollLoop<kBloomBlockSide>([&](int k) {
      sum += minExact(V(maxExcess), maxExact(V(0.0F), loadLanes<V>(rows[k] + i) - V(threshold)));
    });
    storeLanes(result + i, sum);
  }
}

template <class V>
constexpr GameKernels kGameKernels{.shadeScene = shadeRows<V, GameSceneJob, shadeScenePixels<V>>,
                                   .shadeWater = shadeRows<V, GameWaterJob, shadeWaterPixels<V>>,
                                   .sumBloomExcess = sumBloomExcess<V>,
                                   .sumWeightedTaps = sumWeightedTaps<V>};

}  // namespace tarn::kernels
