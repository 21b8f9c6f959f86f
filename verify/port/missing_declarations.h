#pragma once

#include "verify/port/check.h"

namespace tarn::port {

/// A port file's declarations change the shader's inputs, so the frames of a failed run cannot reveal a
/// missing declaration. Reruns the shader with each likely declaration, and returns the causes for the first
/// that makes it match. `failure` is the verdict of the failed run.
std::vector<Cause> findMissingDeclarations(const Port& port, const ShaderSettings& settings,
                                           const Verdict& failure, gpu::Runner& runner,
                                           const CheckOptions& options);

}  // namespace tarn::port
