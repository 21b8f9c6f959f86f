#pragma once

#include "core/io/frame_files.h"
#include "verify/port/port.h"

namespace tarn::port {

/// Returns the files of `series`, keyed by scene frame number. Throws `InputError` if there are none.
FrameFiles findDumpFiles(const Port& port, const DumpSeries& series);

/// Returns the frames that a port with no `frames` key must dump: those from 1 to `lastFrame`, at the dumps'
/// common stride. Throws `InputError` for a frame number past the limit.
std::vector<int> listRequiredFrames(const FrameFiles& files, int lastFrame);

}  // namespace tarn::port
