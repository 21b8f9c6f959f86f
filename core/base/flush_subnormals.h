#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tarn {

/// Scope guard that makes the current thread flush subnormals to zero, as a GPU does. The destructor restores
/// the previous mode.
class FlushSubnormals {
 public:
  FlushSubnormals() { setMode(savedMode_ | kFlushBits); }
  ~FlushSubnormals() { setMode(savedMode_); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;

 private:
#ifdef __x86_64__
  static constexpr uint64_t kFlushBits = 0x8040;  // MXCSR: flush to zero, and denormals are zero.
  static uint64_t getMode() { return _mm_getcsr(); }
  static void setMode(uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#else
  static constexpr uint64_t kFlushBits = 1 << 24;  // FPCR.FZ
  static uint64_t getMode() {
    uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void setMode(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#endif

  uint64_t savedMode_ = getMode();
};

}  // namespace tarn
