#pragma once

#include "cli/batch/plan.h"

namespace tarn::cli {

struct JobStatistics {
  size_t generatedFrameCount = 0;
  size_t reusedFrameCount = 0;
  double seconds = 0;
  std::vector<std::filesystem::path> movies;
};

/// Writes this shard's frames, then the movies if the frames of all shards exist.
JobStatistics runJob(OutputJob outputJob, const BatchPlan& plan, const Arguments& arguments);

}  // namespace tarn::cli
