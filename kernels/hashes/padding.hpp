#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace minsalt::detail {

/// The padding of MD5 and the SHA family before SHA-3: a one bit, zeros, and the length in bits,
/// which takes two words. `rest` is the message after its first `offset` bytes.
template <class H>
std::string pad_with_length(std::string rest, std::uint64_t offset) {
  constexpr std::size_t kLengthBytes = 2 * sizeof(typename H::Word);
  constexpr std::size_t kBlockBytes = H::kBlockWords * sizeof(typename H::Word);
  const std::uint64_t bit_count = 8 * (offset + rest.size());
  rest += '\x80';
  rest.resize((rest.size() + kLengthBytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes);
  for (std::size_t i = 0; i < sizeof bit_count; ++i) {
    rest[rest.size() - (H::kBigEndian ? 1 + i : kLengthBytes - i)] =
        static_cast<char>(bit_count >> 8 * i);
  }
  return rest;
}

}  // namespace minsalt::detail
