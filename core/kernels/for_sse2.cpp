#include "core/kernels/flip.h"
#include "core/kernels/instantiate.h"

constinit const tarn::Kernels tarn::kSse2Kernels = kernels::instantiateForArch<xsimd::sse2>();
constinit const tarn::FlipKernels tarn::kSse2FlipKernels =
    kernels::instantiateFlip<xsimd::batch<float, xsimd::sse2>>();
