#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/texture.h"

namespace tarn {

class SettingsReader;

enum class MaterialType : uint8_t { Diffuse, Plastic, Metal };
enum class Pattern : uint8_t { None, Checks, Tiles };

struct Material {
  MaterialType type = MaterialType::Diffuse;
  Rgb color = Rgb::Constant(0.7F);
  double roughness = 0.3;
  Rgb emission = Rgb::Zero();

  Pattern pattern = Pattern::None;
  Rgb secondColor = Rgb::Constant(0.2F);
  Vec2 size{0.25, 0.25};  ///< Of one check, tile or copy of the image, in metres.
  double grout = 0.006;   ///< Metres.
  double variation = 0.1;
  std::shared_ptr<const Texture> image;
};

void declareSettings(SettingsReader& reader, Material& material);

}  // namespace tarn
