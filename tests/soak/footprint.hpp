// What the process holds at one moment.
#pragma once

#include <malloc.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>

/// Null in a program without a sanitizer.
extern "C" [[gnu::weak, gnu::visibility("default")]] std::size_t
__sanitizer_get_current_allocated_bytes();

namespace minsalt::test {

/// Allocated and not yet freed.
inline std::int64_t heap_kib() {
  if (__sanitizer_get_current_allocated_bytes != nullptr) {
    return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes() >> 10);
  }
  const auto heap = mallinfo2();  // NOLINT(concurrency-mt-unsafe): only at its first call.
  return static_cast<std::int64_t>((heap.uordblks + heap.hblkhd) >> 10);
}

inline std::int64_t resident_kib() {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * getpagesize() >> 10;
}

inline std::int64_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

inline std::int64_t descriptor_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

}  // namespace minsalt::test
