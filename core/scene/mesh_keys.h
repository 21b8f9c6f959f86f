#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "core/geometry/mesh.h"
#include "core/io/mesh_file.h"

namespace tarn {

class SettingsReader;

struct Model {
  std::shared_ptr<const Mesh> mesh;  ///< In its rest pose.
  std::shared_ptr<const Skin> skin;  ///< Null unless the file has bones or animations.
};

/// Entries that load a file the same way share one mesh.
using MeshCache = std::map<std::tuple<std::filesystem::path, UpAxis, double, double, double>, Model>;

/// `Outward` orients the faces of a closed solid. `AsAuthored` keeps the file's winding, for open surfaces.
enum class Winding : uint8_t { Outward, AsAuthored };

/// Declares `scale`, `up` and `file`. The returned mesh is null if `file` is absent.
Model readModelKeys(SettingsReader& reader, MeshCache& cache, Winding winding);

inline std::shared_ptr<const Mesh> readMeshKeys(SettingsReader& reader, MeshCache& cache, Winding winding) {
  return readModelKeys(reader, cache, winding).mesh;
}

}  // namespace tarn
