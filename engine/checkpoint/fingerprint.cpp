#include "minsalt/detail/fingerprint.hpp"

#include <cryptopp/sha.h>

#include <array>

#include "minsalt/parse.hpp"

namespace minsalt::detail {

std::string fingerprint(std::string_view bytes) {
  std::array<char, CryptoPP::SHA256::DIGESTSIZE> digest{};
  CryptoPP::SHA256().CalculateDigest(reinterpret_cast<CryptoPP::byte*>(digest.data()),
                                     reinterpret_cast<const CryptoPP::byte*>(bytes.data()),
                                     bytes.size());
  return to_hex({digest.data(), digest.size()});
}

std::string fingerprint(const ValidJob& job) { return fingerprint(job.get_canonical_form()); }

}  // namespace minsalt::detail
