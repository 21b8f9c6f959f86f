#pragma once

#include <filesystem>

#include "cli/arguments.h"

namespace tarn::cli {

constexpr int kMaxShards = 100'000;

/// Submits the current command as a job array in which each task resumes one shard. Returns the job ID.
std::string submitToSlurm(const Arguments& arguments, int taskCount,
                          const std::filesystem::path& logDirectory);

}  // namespace tarn::cli
