#include "core/kernels/flip.h"
#include "core/kernels/instantiate.h"

constinit const tarn::Kernels tarn::kAvx512Kernels = kernels::instantiateForArch<xsimd::avx512f>();
constinit const tarn::FlipKernels tarn::kAvx512FlipKernels =
    kernels::instantiateFlip<xsimd::batch<float, xsimd::avx512f>>();
