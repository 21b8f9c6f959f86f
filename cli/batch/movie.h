#pragma once

#include "cli/job.h"

namespace tarn::cli {

/// Throws `RunError` if ffmpeg cannot be started.
void requireFfmpeg();

/// Encodes the PNG frames of `pass` into `output`, an MP4 or a GIF that plays in real time.
void writeMovie(OutputFile& output, const Job& job, const std::string& pass);

}  // namespace tarn::cli
