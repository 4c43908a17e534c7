#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>
#include <system_error>

namespace minsalt::detail {

/// Memory for machine code: writable until it is sealed and executable after, but never both.
/// Xbyak's own buffer comes from the heap, where it would leave pages with changed rights.
class CodePages {
 public:
  explicit CodePages(std::size_t size)
      : size_(size),
        start_(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (start_ == MAP_FAILED) fail();
  }
  CodePages(const CodePages&) = delete;
  CodePages& operator=(const CodePages&) = delete;
  ~CodePages() { munmap(start_, size_); }

  std::span<std::uint8_t> writable() const { return {static_cast<std::uint8_t*>(start_), size_}; }

  /// Returns the code's address. Throws std::system_error where executable memory is denied.
  void* seal() const {
    if (mprotect(start_, size_, PROT_READ | PROT_EXEC) != 0) fail();
    return start_;
  }

 private:
  [[noreturn]] static void fail() {
    throw std::system_error(errno, std::generic_category(),
                            "cannot get executable memory for a compiled kernel");
  }

  std::size_t size_;
  void* start_;
};

}  // namespace minsalt::detail
