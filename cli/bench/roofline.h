#pragma once

#include "core/kernels/isa.h"
#include "core/scene/ripple.h"

// The upper bound on a solver's throughput on this machine: Williams, Waterman and Patterson, "Roofline",
// 2009.
namespace tarn {

/// Measured with the threads of the caller's arena.
struct MachineRates {
  double floatOpsPerSecond, doubleOpsPerSecond;  ///< Additions and multiplications.
  double memoryBandwidth;                        ///< Bytes read or written per second, beyond all caches.
};

MachineRates measureMachineRates(Isa isa);

struct RooflineLimit {
  double cellsPerSecond;
  bool isMemoryBound;  ///< False if compute-bound.
};

RooflineLimit computeRooflineLimit(const RippleSettings& ripple, int stepsPerOutput,
                                   const MachineRates& rates);

}  // namespace tarn
