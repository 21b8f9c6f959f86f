#include "core/kernels/flip.h"
#include "core/kernels/instantiate.h"

constinit const tarn::Kernels tarn::kAvx2Kernels = kernels::instantiateForArch<xsimd::fma3<xsimd::avx2>>();
constinit const tarn::FlipKernels tarn::kAvx2FlipKernels =
    kernels::instantiateFlip<xsimd::batch<float, xsimd::avx2>>();
