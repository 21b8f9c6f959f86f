#pragma once

#include "tests/support/port_directory.h"

// Correct shaders, and edits that either inject one fault or preserve behaviour.
namespace tarn::test {

enum class ShaderKind : uint8_t {
  Ripples,
  BiasedRipples,
  SourcedRipples,
  ComputeRipples,
  Normals,
  Waves,
  Trails,
  Stamps,
  Depths,
  Mask
};

struct BaselineShader {
  std::string keys, code;
};

struct Mutant {
  std::string cause;  ///< Empty for an edit that preserves behaviour.
  ShaderKind shaderKind;
  std::string from, to;
  std::string storage{};        ///< If empty, any suitable format.
  std::string sceneOverride{};  ///< As `key=value`.
};

BaselineShader getBaselineShader(ShaderKind shaderKind);
std::string generateRandomScene(ShaderKind shaderKind, TestRng& rng);

const std::vector<Mutant>& getFaultyMutants();
const std::vector<Mutant>& getEquivalentMutants();

}  // namespace tarn::test
