#pragma once

#include "gpu/backends/opengl/program.h"

namespace tarn::gpu {

/// Returns the outputs of `draw`, in order. Fragment and vertex outputs are unrounded float32.
std::vector<TextureData> executeDraw(const Program& program, const DrawCall& draw);

}  // namespace tarn::gpu
