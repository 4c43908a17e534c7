#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace minsalt::detail {

/// The bytes to allocate for a launch buffer of `word_count` words. Replacing a buffer waits for
/// the device, so buffers start large enough for most launches and then double.
inline std::size_t choose_buffer_size(std::size_t word_count) {
  return std::bit_ceil(std::max<std::size_t>(word_count * sizeof(std::uint32_t), 256 << 10));
}

}  // namespace minsalt::detail
