#include "minsalt/digest.hpp"

#include <algorithm>
#include <stdexcept>

#include "minsalt/parse.hpp"

namespace minsalt {

Digest::Digest(std::string_view bytes) : size_(static_cast<std::uint8_t>(bytes.size())) {
  if (bytes.size() > kMaxSize) throw std::invalid_argument("a digest has at most 64 bytes");
  std::ranges::copy(bytes, bytes_.begin());
}

std::string Digest::hex() const { return to_hex(bytes()); }

}  // namespace minsalt
