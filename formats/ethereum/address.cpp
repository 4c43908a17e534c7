#include "ethereum/address.hpp"

#include <cryptopp/keccak.h>

#include <format>

#include "minsalt/detail/checksum_case.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

std::string parse_fixed_hex(std::string_view option_name, std::string_view text,
                            std::size_t byte_count) {
  const std::size_t digit_count = hex_digits(option_name, text).size();
  if (digit_count != 2 * byte_count) {
    throw_invalid_value(option_name, text,
                        std::format("expected {} hex digits, got {}", 2 * byte_count, digit_count));
  }
  return parse_hex(option_name, text);
}

}  // namespace

std::string keccak256(std::string_view bytes) {
  std::string digest(CryptoPP::Keccak_256::DIGESTSIZE, '\0');
  CryptoPP::Keccak_256().CalculateDigest(reinterpret_cast<CryptoPP::byte*>(digest.data()),
                                         reinterpret_cast<const CryptoPP::byte*>(bytes.data()),
                                         bytes.size());
  return digest;
}

std::string format_address(std::string_view address) { return "0x" + to_checksum_case(address); }

std::string parse_address(std::string_view option_name, std::string_view text) {
  std::string address = parse_fixed_hex(option_name, text, kAddressBytes);
  const std::string_view digits = hex_digits(option_name, text);
  const bool has_mixed_case = digits.find_first_of("abcdef") != std::string_view::npos &&
                              digits.find_first_of("ABCDEF") != std::string_view::npos;
  // The message omits the valid case: pasting it back would hide the typing error.
  if (has_mixed_case && !format_address(address).ends_with(digits)) {
    throw_invalid_value(option_name, text,
                        "the EIP-55 checksum does not match, so it may be mistyped");
  }
  return address;
}

std::string parse_bytes32(std::string_view option_name, std::string_view text) {
  return parse_fixed_hex(option_name, text, kAbiWordBytes);
}

bool is_zero_address(std::string_view address) {
  return address.find_first_not_of('\0') == std::string_view::npos;
}

std::string encode_abi_word(std::string_view address) {
  return std::string(kAbiWordBytes - address.size(), '\0').append(address);
}

std::string encode_abi_word(std::uint64_t number) {
  std::string word(kAbiWordBytes, '\0');
  for (auto byte = word.rbegin(); number != 0; number >>= 8) *byte++ = static_cast<char>(number);
  return word;
}

}  // namespace minsalt::detail
