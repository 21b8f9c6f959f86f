#pragma once

#include <cstddef>
#include <filesystem>

namespace tarn {

constexpr int kMaxSide = 16'384;  ///< Maximum side of a grid or an image, in texels.
constexpr int kMaxFrames = 1'000'000;
constexpr size_t kMaxWaves = 4'096;
constexpr size_t kMaxActors = 100'000;
constexpr size_t kMaxWaterfalls = 256;
constexpr int kMaxDropsPerStep = 1'000'000;  ///< From rain and waterfalls together.
constexpr size_t kMaxSceneBytes = size_t{16} << 20;

/// Resident bytes of a process that has loaded its libraries and a small scene.
constexpr double kStartupBytes = 160e6;

/// Under an address-space limit, makes all threads share one `malloc` arena, as each reserves 64 MB.
/// For `main`, before it starts any thread.
void limitMallocArenas();

/// Returns the bytes that a job may allocate, limited by physical memory, the container's limit and `ulimit
/// -v`.
double getAvailableMemory();

/// Throws `InputError` if no memory is available to any job.
void requireStartupMemory();

/// Throws `InputError`, naming `file`, if `bytes` exceeds the available memory.
void requireMemory(const std::filesystem::path& file, double bytes);

}  // namespace tarn
