#pragma once

#include "verify/port/port.h"

namespace tarn::port {

PassInputs getDefaultInputs(const Scene& scene, const std::string& pass);

enum class InputFormat : uint8_t { Exr, Raw };

/// Writes the inputs that an engine needs to compute the port's pass, in the port's conventions:
/// `inputs.json` and images for each frame, or for each step if the pass is stateful.
void exportInputs(const Port& port, const std::filesystem::path& outputDirectory, InputFormat format,
                  const std::function<void(double)>& progress);

}  // namespace tarn::port
