#include "minsalt/detail/checksum_case.hpp"

#include <cryptopp/keccak.h>

#include <array>

#include "minsalt/parse.hpp"

namespace minsalt::detail {

std::string to_checksum_case(std::string_view address) {
  std::string digits = to_hex(address);
  std::array<CryptoPP::byte, CryptoPP::Keccak_256::DIGESTSIZE> checksum;
  CryptoPP::Keccak_256().CalculateDigest(
      checksum.data(), reinterpret_cast<const CryptoPP::byte*>(digits.data()), digits.size());
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (digits[i] >= 'a' && (checksum.at(i / 2) & (i % 2 == 0 ? 0x80 : 0x08)) != 0)
      digits[i] -= 'a' - 'A';
  }
  return digits;
}

}  // namespace minsalt::detail
