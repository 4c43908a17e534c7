#include "salt_width.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace minsalt::detail {
namespace {

constexpr unsigned kBlockBytes = 64;
// The hash appends at least 0x80 and a length of 8 bytes.
constexpr std::size_t kClosingBytes = 9;
// A kernel's inner loop changes at most this many digits: 4,096 salts in binary.
constexpr std::size_t kInnerDigits = 12;

}  // namespace

// All that lies before the inner digits is hashed once for thousands of salts. From there on each
// block costs a whole compression, less the rounds that come before the digits in the first.
unsigned fastest_width(unsigned least, const std::function<std::size_t(unsigned)>& bytes_before,
                       std::size_t bytes_after) {
  const auto cost = [&](unsigned width) {
    const std::size_t salt_end = bytes_before(width) + width;
    const std::size_t inner = salt_end - kInnerDigits;
    const std::size_t last = salt_end + bytes_after + kClosingBytes - 1;
    return std::pair(last / kBlockBytes - inner / kBlockBytes, kBlockBytes - inner % kBlockBytes);
  };
  return std::ranges::min(std::views::iota(least, least + kBlockBytes + 1), {}, cost);
}

}  // namespace minsalt::detail
