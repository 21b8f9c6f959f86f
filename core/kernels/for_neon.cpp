#include "core/kernels/flip.h"
#include "core/kernels/instantiate.h"

constinit const tarn::Kernels tarn::kNeonKernels = kernels::instantiateForArch<xsimd::neon64>();
constinit const tarn::FlipKernels tarn::kNeonFlipKernels =
    kernels::instantiateFlip<xsimd::batch<float, xsimd::neon64>>();
