#include "core/base/buffer.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <vector>

#include <sys/mman.h>

namespace tarn {
namespace {

constexpr size_t kCacheLineBytes = 64;
constexpr size_t kPageBytes = 4'096;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kMinPooledBytes = 16 * kPageBytes;

/// Caches recently released large blocks for the next frame, because faulting in new pages takes longer than
/// computing most passes. A cache miss first frees at least the requested size, so peak memory does not
/// increase.
class BlockPool {
 public:
  void* acquireBlock(size_t size) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(blocks_, size, &Block::size); found != blocks_.end()) {
      void* bytes = found->bytes;
      blocks_.erase(found);
      return bytes;
    }
    for (size_t freedBytes = 0; freedBytes < size && !blocks_.empty();) freedBytes += freeOldest();
    return nullptr;
  }

  void recycleBlock(void* bytes, size_t size) {
    const std::scoped_lock lock(mutex_);
    if (blocks_.size() == kMaxBlocks) freeOldest();
    blocks_.insert(blocks_.begin(), {bytes, size});
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    while (!blocks_.empty()) freeOldest();
  }

 private:
  static constexpr size_t kMaxBlocks = 12;

  struct Block {
    void* bytes;
    size_t size;
  };

  size_t freeOldest() {
    const Block oldest = blocks_.back();
    blocks_.pop_back();
    std::free(oldest.bytes);
    return oldest.size;
  }

  std::mutex mutex_;
  std::vector<Block> blocks_;  ///< The newest first.
};

BlockPool& getBlockPool() {
  static auto* const kPool = new BlockPool;  // Leaked: static grids may be destroyed later.
  return *kPool;
}

}  // namespace

void preferHugePages(void* bytes, size_t size) {
  if (std::align(kHugePageBytes, kHugePageBytes, bytes, size) != nullptr) madvise(bytes, size, MADV_HUGEPAGE);
}

void* allocateBlock(size_t size) {
  void* bytes = size >= kMinPooledBytes ? getBlockPool().acquireBlock(size) : nullptr;
  if (bytes != nullptr) return bytes;
  const bool isHuge = size >= kHugePageBytes;
  const size_t smallAlignment = size >= kMinPooledBytes ? kPageBytes : kCacheLineBytes;  // See `rowStride`.
  if (posix_memalign(&bytes, isHuge ? kHugePageBytes : smallAlignment, size) != 0) throw std::bad_alloc();
  preferHugePages(bytes, size);
  return bytes;
}

void releaseBlock(void* bytes, size_t size) {
  if (size >= kMinPooledBytes) {
    getBlockPool().recycleBlock(bytes, size);
  } else {
    std::free(bytes);
  }
}

void releasePooledBlocks() { getBlockPool().clear(); }

Buffer::Buffer(size_t size, Fill fill) : bytes_(allocateBlock(size), BlockDeleter{size}) {
  if (fill == Fill::Zeros) std::memset(data(), 0, size);
}

Buffer::Buffer(const Buffer& other) : Buffer(other.size(), Fill::Uninitialized) {
  std::memcpy(data(), other.data(), size());
}

}  // namespace tarn
