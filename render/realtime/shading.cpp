#include "render/realtime/shading.h"

#include "core/base/parallel.h"
#include "render/realtime/bloom.h"

namespace tarn {
namespace {

ConstVectorViews getChannelViews(const Image& image) {
  return {image[0].getConstView(), image[1].getConstView(), image[2].getConstView()};
}

/// Runs `kernel` in short bands for load balance, as rows of sky cost far less than rows of water.
template <class Job>
void dispatchBands(void (*kernel)(const Job&, Range), const Job& job) {
  constexpr int kBandHeight = 16;
  const int height = job.depth.height;
  parallelFor((height + kBandHeight - 1) / kBandHeight, [&](int band) {
    kernel(job, {band * kBandHeight, std::min(height, (band + 1) * kBandHeight)});
  });
}

/// Runs a kernel for one of its outputs.
template <class Job, class Planes>
Image computeKernelOutput(void (*kernel)(const Job&, Range), Job job, Planes Job::* output) {
  constexpr bool kIsSingleChannel = std::is_same_v<Planes, FloatView>;
  Image image({job.depth.width, job.depth.height}, kIsSingleChannel ? 1 : 3, Fill::Uninitialized);
  if constexpr (kIsSingleChannel) {
    job.*output = image[0].getView();
  } else {
    job.*output = image.getViews();
  }
  dispatchBands(kernel, job);
  return image;
}

template <class Planes>
Image shadeWater(const GameFrame& game, Planes GameWaterJob::* output) {
  Grid mask(game.targets->planarReflection.size(), Fill::Uninitialized);
  GameSceneJob sceneJob = createGameSceneJob(game.targets->scene, game.uniforms);
  sceneJob.mask = mask.getView();
  const Image scattering = computeKernelOutput(game.kernels->shadeScene, sceneJob, &GameSceneJob::scattering);
  GameWaterJob waterJob = createGameWaterJob(*game.targets, game.uniforms);
  waterJob.mask = mask.getConstView();
  waterJob.scattering = getChannelViews(scattering);
  return computeKernelOutput(game.kernels->shadeWater, waterJob, output);
}

Image addBloom(const GameFrame& game, Image screen, GamePass lastPass) {
  const Bloom bloom(*game.settings, *game.kernels, screen.size());
  Image bloomImage = bloom.extractBright(screen);
  if (lastPass >= GamePass::Blur) bloomImage = bloom.blurRows(bloomImage);
  if (lastPass >= GamePass::Bloom) bloomImage = bloom.blurColumns(bloomImage);
  if (lastPass < GamePass::Composite) return bloomImage;
  return bloom.composite(std::move(screen), bloomImage,
                         {game.uniforms.lookupBiasX, game.uniforms.lookupBiasY});
}

}  // namespace

GameSceneJob createGameSceneJob(const SceneLayer& layer, const GameUniforms& uniforms) {
  return {uniforms, getChannelViews(layer.color), getChannelViews(layer.sun), layer.depth[0].getConstView(),
          layer.waterDepth[0].getConstView()};
}

GameWaterJob createGameWaterJob(const GameTargets& targets, const GameUniforms& uniforms) {
  return {.uniforms = uniforms,
          .mirror = getChannelViews(targets.planarReflection),
          .normal = getChannelViews(targets.water.normal),
          .coverColor = getChannelViews(targets.water.overlayColor),
          .depth = targets.scene.depth[0].getConstView(),
          .waterDepth = targets.scene.waterDepth[0].getConstView(),
          .sunVisibility = targets.water.sunVisibility[0].getConstView(),
          .cover = targets.water.overlayAlpha[0].getConstView()};
}

Image shadeScene(const SceneLayer& layer, const GameUniforms& uniforms, const GameKernels& kernels) {
  return computeKernelOutput(kernels.shadeScene, createGameSceneJob(layer, uniforms),
                             &GameSceneJob::scattering);
}

Image GameFrame::shade(GamePass pass) const {
  switch (pass) {
    case GamePass::Mask:
      return computeKernelOutput(kernels->shadeScene, createGameSceneJob(targets->scene, uniforms),
                                 &GameSceneJob::mask);
    case GamePass::Caustics:
      return computeKernelOutput(kernels->shadeScene, createGameSceneJob(targets->scene, uniforms),
                                 &GameSceneJob::caustics);
    case GamePass::Scattering:
      return shadeScene(targets->scene, uniforms, *kernels);
    case GamePass::Shore:
      return shadeWater(*this, &GameWaterJob::shore);
    case GamePass::Refraction:
      return shadeWater(*this, &GameWaterJob::refraction);
    case GamePass::Reflection:
      return shadeWater(*this, &GameWaterJob::reflection);
    case GamePass::Fresnel:
      return shadeWater(*this, &GameWaterJob::fresnel);
    case GamePass::Specular:
      return shadeWater(*this, &GameWaterJob::specular);
    case GamePass::Water:
      return shadeWater(*this, &GameWaterJob::water);
    default:
      return addBloom(*this, shadeWater(*this, &GameWaterJob::water), pass);
  }
}

}  // namespace tarn
