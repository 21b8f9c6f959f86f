#include "core/kernels/flip.h"
#include "core/kernels/instantiate.h"

constinit const tarn::Kernels tarn::kScalarKernels = kernels::instantiateKernels<float, double>();
constinit const tarn::FlipKernels tarn::kScalarFlipKernels = kernels::instantiateFlip<float>();
