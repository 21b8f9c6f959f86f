#pragma once

#include <string>

namespace tarn::gpu {

/// Makes a headless OpenGL 4.5 context current, on a GPU if available, and returns the device name. Throws
/// `RunError`.
std::string createContext();

}  // namespace tarn::gpu
