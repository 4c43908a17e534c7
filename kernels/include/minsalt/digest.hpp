#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "minsalt/detail/require_cxx20.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// Up to 64 bytes of a hash. Digests of one length compare as big-endian numbers.
class Digest {
 public:
  static constexpr std::size_t kMaxSize = 64;

  Digest() = default;
  /// Throws std::invalid_argument if there are more than kMaxSize bytes.
  explicit Digest(std::string_view bytes);

  std::size_t size() const { return size_; }
  std::uint8_t operator[](std::size_t index) const { return bytes_[index]; }
  std::uint8_t& operator[](std::size_t index) { return bytes_[index]; }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(bytes_.data()), size_}; }
  /// In lower case.
  std::string hex() const;

  auto operator<=>(const Digest&) const = default;

 private:
  std::array<std::uint8_t, kMaxSize> bytes_{};
  std::uint8_t size_ = 0;
};

/// A salt and its digest, in the job's digest order.
struct Hit {
  std::uint64_t salt = 0;
  Digest digest;

  bool operator==(const Hit&) const = default;
};

}  // namespace minsalt
