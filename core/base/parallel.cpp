#include "core/base/parallel.h"

#include <algorithm>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "core/base/flush_subnormals.h"

namespace tarn {
namespace {

template <class Partitioner, class Body>
void runTasks(int count, const Body& body) {
  // TBB fixes its workers' floating-point mode at first use, so each task sets its own.
  const auto runTask = [&](int index) {
    const FlushSubnormals flush;
    body(index);
  };
  if (count == 1) {
    runTask(0);
  } else if (count > 1) {
    tbb::parallel_for(0, count, runTask, Partitioner());
  }
}

}  // namespace

void parallelFor(int count, const std::function<void(int)>& body) {
  runTasks<tbb::auto_partitioner>(count, body);
}

void parallelForBands(int count, const std::function<void(int)>& body) {
  runTasks<tbb::static_partitioner>(count, body);
}

int computeBandCount(double work) {
  constexpr double kMinWorkPerBand = 24'000;  // A few microseconds: the cost of dispatching a task.
  return work < 2 * kMinWorkPerBand
             ? 1
             : static_cast<int>(std::min<double>(work / kMinWorkPerBand, getThreadCount()));
}

void parallelForRows(const Size2& size, double cost, const std::function<void(Range)>& body) {
  const int bandCount = std::min(computeBandCount(cost * size.x() * size.y()), size.y());
  parallelForBands(bandCount,
                   [&](int band) { body({size.y() * band / bandCount, size.y() * (band + 1) / bandCount}); });
}

int getThreadCount() { return tbb::this_task_arena::max_concurrency(); }

void runWithThreads(int threadCount, const std::function<void()>& job) {
  if (threadCount == 0) {
    job();
    return;
  }
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threadCount);
  tbb::task_arena(threadCount).execute(job);
}

}  // namespace tarn
