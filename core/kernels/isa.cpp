#include "core/kernels/isa.h"

#include <format>
#include <string>

#include "core/base/error.h"
#include "core/base/text.h"

namespace tarn {

const std::vector<Isa>& getSupportedIsas() {
  static const std::vector<Isa> kSupported = [] {
    std::vector<Isa> isas{{"scalar", &kScalarKernels}};
#ifdef __x86_64__
    // Unlike xsimd's own test, the builtin also asks whether the system saves the wide registers.
    isas.push_back({"sse2", &kSse2Kernels});
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c")) {
      isas.push_back({"avx2", &kAvx2Kernels});
    }
    if (__builtin_cpu_supports("avx512f")) isas.push_back({"avx512", &kAvx512Kernels});
#else
    isas.push_back({"neon", &kNeonKernels});
#endif
    return isas;
  }();
  return kSupported;
}

Isa findIsa(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Isa& isa : getSupportedIsas()) {
    if (isa.name == name) return isa;
    names.push_back(isa.name);
  }
  throw InputError(std::format("this processor has no instruction set \"{}\"; choose from: {}", name,
                               joinItems(names, ", ")));
}

}  // namespace tarn
