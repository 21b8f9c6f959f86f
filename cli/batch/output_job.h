#pragma once

#include "cli/job.h"

namespace tarn::cli {

/// One pass in one file format.
struct OutputSequence {
  std::string pass, format;

  [[nodiscard]] std::string getName() const { return pass + "." + format; }
};

/// The files that one job of a batch must write to its output directory.
struct OutputJob {
  Job job;                       ///< Has the frames of all shards.
  std::vector<int> shardFrames;  ///< The frames of this shard.
  std::vector<OutputSequence> sequences;
  std::vector<OutputSequence> movies;
  bool isDenoised;
  double encodingMemory = 0;  ///< Bytes to encode one pass, excluding the pass itself.

  [[nodiscard]] bool hasOutput(const std::string& pass, std::string_view format) const {
    return std::ranges::any_of(sequences, [&](const OutputSequence& sequence) {
      return sequence.pass == pass && sequence.format == format;
    });
  }
};

}  // namespace tarn::cli
