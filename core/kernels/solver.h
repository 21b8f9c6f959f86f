#pragma once

#include <cstdint>

namespace tarn {

/// The update rule of the ripples.
enum class Solver : uint8_t { Classic, Velocity, Courant, NinePoint, Shallow, Deep };

/// The names in scene files, in enumerator order.
// NOLINTNEXTLINE(modernize-avoid-c-arrays): kernels include this file.
constexpr const char* kSolverNames[] = {"classic", "velocity", "courant", "nine_point", "shallow", "deep"};

constexpr const char* getName(Solver solver) { return kSolverNames[static_cast<int>(solver)]; }

/// Returns whether the wave speed derives from gravity and the water rather than from the grid.
constexpr bool isPhysical(Solver solver) { return solver == Solver::Shallow || solver == Solver::Deep; }

/// What a stencil reads outside its grid: the edge texel, the opposite side, or 0.
enum class Boundary : uint8_t { Clamp, Wrap, Zero };

}  // namespace tarn
