#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace tarn {

enum class Fill : uint8_t { Zeros, Uninitialized };

/// Allocates `size` bytes, aligned for any SIMD vector. Large blocks use huge pages, which makes random
/// access much faster.
void* allocateBlock(size_t size);
void releaseBlock(void* bytes, size_t size);
/// Frees the large blocks that `releaseBlock` keeps for reuse.
void releasePooledBlocks();

/// Requests huge pages for the aligned part of a memory range that has not been accessed yet.
void preferHugePages(void* bytes, size_t size);

template <class T>
struct BlockAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  BlockAllocator() = default;
  template <class Other>
  explicit BlockAllocator(const BlockAllocator<Other>&) {}

  T* allocate(size_t count) { return static_cast<T*>(allocateBlock(count * sizeof(T))); }
  void deallocate(T* items, size_t count) { releaseBlock(items, count * sizeof(T)); }
  bool operator==(const BlockAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, BlockAllocator<T>>;

/// An owned byte array, aligned for any SIMD vector.
class Buffer {
 public:
  Buffer(size_t size, Fill fill);
  Buffer(const Buffer& other);
  Buffer(Buffer&&) = default;
  Buffer& operator=(const Buffer& other) { return *this = Buffer(other); }
  Buffer& operator=(Buffer&&) = default;
  ~Buffer() = default;

  [[nodiscard]] void* data() const { return bytes_.get(); }

 private:
  struct BlockDeleter {
    size_t size;
    void operator()(void* bytes) const { releaseBlock(bytes, size); }
  };

  [[nodiscard]] size_t size() const { return bytes_.get_deleter().size; }

  std::unique_ptr<void, BlockDeleter> bytes_;
};

}  // namespace tarn
