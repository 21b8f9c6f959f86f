#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/base/grid_domain.h"
#include "core/base/texture.h"
#include "core/scene/waves.h"

namespace tarn {

class SettingsReader;

enum class WaterSurfaceType : uint8_t { Dielectric, Opaque };

/// Fine detail that pans across the surface.
struct NormalMap {
  std::shared_ptr<const Texture> slopes;  ///< dz/dx and dz/dy, with rows running toward +Y.
  double size = 2;                        ///< Tile size.
  double rotation = 0;
  Vec2 velocity{0.1, 0.05};
  double strength = 1;
};

struct FoamSettings {
  double width = 0.5;
  double crest = 0.6;
  Rgb color = Rgb::Constant(0.85F);
  double size = 0.25;
};

struct FlowSettings {
  Vec2 current{0.3, 0};
  double reach = 1.5;
  double period = 2;
};

struct WaterSettings {
  GridDomain grid{.size = {4, 4}};
  double level = 0;
  double depth = 100;
  bool visible = true;
  double ior = 1.333;
  double roughness = 0;
  Rgb absorption{0.35F, 0.06F, 0.02F};  ///< Per metre.
  Rgb scattering = Rgb::Zero();         ///< Per metre.
  double anisotropy = 0.8;
  WaveConvention convention = WaveConvention::Tarn;  ///< The file's; `waves` are converted to Tarn's.
  std::vector<Wave> waves;
  bool coarseDerivatives = false;
  bool hasSize = false;  ///< Whether the scene sets `size`.
  bool endless = false;
  WaterSurfaceType surfaceType = WaterSurfaceType::Dielectric;
  Rgb color{0.01F, 0.06F, 0.08F};
  std::vector<NormalMap> normalMaps;
  std::optional<FoamSettings> foam;
  std::optional<FlowSettings> flow;
};

/// Declares `center`, `size` and `resolution`. The resolution defaults to `defaultResolution` if set, and
/// otherwise to square texels, 256 along the longer side.
void declareSettings(SettingsReader& reader, GridDomain& grid,
                     const std::optional<Size2>& defaultResolution = std::nullopt);

void declareSettings(SettingsReader& reader, WaterSettings& water);

}  // namespace tarn
