#pragma once

#include "core/base/grid_view.h"
#include "core/kernels/solid_parameters.h"

// Arguments of the game's water kernels. Plain data only: see lanes.h.
namespace tarn {

/// The depth of a background pixel, in metres. It is beyond an unbounded sea and representable as a half
/// float.
constexpr float kGameFarDepth = 50'000;

struct ConstVectorViews {
  ConstFloatView x, y, z;
};

/// The ray through (u, v) is `forward + (u − ½)·perU + (v − ½)·perV`, and advances one metre along the
/// camera's axis.
struct GameView {
  Vector<float> forward, perU, perV;
  float height;  ///< Camera height above the water level.
  bool isSubmerged;
};

/// Optical properties of the water. `sunDirection` points toward the sun.
struct GameMedium {
  Vector<float> extinction, scattering;  ///< Per metre.
  float anisotropy;
  Vector<float> sunDirection;
  Vector<float> sunlight, skylight;  ///< Scalar irradiance, just under the surface.
  float pathPerDepth;                ///< Light's path length per metre of depth.
};

/// Maps a horizontal offset from the camera to the texture coordinates `origin + scale·offset`.
struct GroundMapping {
  float originX, originY, scaleX, scaleY;
};

struct GameCaustics {
  ConstFloatView map;                     ///< The first column and row are repeated at the end.
  GroundMapping firstLayer, secondLayer;  ///< In tiles.
  float strength, depth, range;
};

struct GameShore {
  ConstFloatView heights;  ///< The origin is null if there is no terrain.
  GroundMapping mapping;   ///< In texels.
  float eyeZ, fade;
};

struct GameSurface {
  float reflection, refraction;  ///< Distortion strengths.
  bool masksRefraction;
  Vector<float> sunDirection, sunlight;
  float specularPower;
};

struct GameUniforms {
  GameView view;
  float ior;
  GameMedium medium;
  GameCaustics caustics;
  GameShore shore;
  GameSurface surface;
  float lookupBiasX = 0, lookupBiasY = 0;  ///< Texel offset of filtered screen reads, modelling GPU error.
};

// In these jobs, an output with a null origin is skipped.

struct GameSceneJob {
  GameUniforms uniforms;
  ConstVectorViews color, sun;
  ConstFloatView depth, waterDepth;

  FloatView mask{}, caustics{};
  VectorViews scattering{};
};

struct GameWaterJob {
  GameUniforms uniforms;
  ConstVectorViews mirror, normal, coverColor;
  ConstFloatView depth, waterDepth, sunVisibility, cover;
  ConstFloatView mask{};
  ConstVectorViews scattering{};

  FloatView shore{}, fresnel{};
  VectorViews refraction{}, reflection{}, specular{}, water{};
};

/// The side, in pixels, of the blocks in bloom's first downsampling.
constexpr int kBloomBlockSide = 4;

struct GameKernels {
  void (*shadeScene)(const GameSceneJob&, Range rows);
  void (*shadeWater)(const GameWaterJob&, Range rows);
  /// result[i] = Σ clamp(rows[k][i] − threshold, 0, maxExcess), over `kBloomBlockSide` rows.
  void (*sumBloomExcess)(const float* const* rows, float threshold, float maxExcess, float* result,
                         int width);
  /// result[i] = Σ weights[k] · taps[k][i]
  void (*sumWeightedTaps)(const float* const* taps, const float* weights, int count, float* result,
                          int width);
};

}  // namespace tarn
