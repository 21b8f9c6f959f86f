#pragma once

#include <string_view>
#include <vector>

#include "core/kernels/kernels.h"

namespace tarn {

/// An instruction set, and the kernels built for it.
struct Isa {
  std::string_view name;
  const Kernels* kernels;
};

/// Returns the instruction sets that this processor supports, narrowest first.
const std::vector<Isa>& getSupportedIsas();

inline Isa getBestIsa() { return getSupportedIsas().back(); }

/// Returns the instruction set called `name`. Throws `InputError` if it is unknown or unsupported by this
/// processor.
Isa findIsa(std::string_view name);

}  // namespace tarn
