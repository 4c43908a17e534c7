// Ethereum's values: addresses with their EIP-55 checksum, and 32-byte words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace minsalt::detail {

inline constexpr std::size_t kAddressBytes = 20;
inline constexpr std::size_t kAddressDigits = 2 * kAddressBytes;
inline constexpr std::size_t kAbiWordBytes = 32;

std::string keccak256(std::string_view bytes);

/// 0x and the 40 hex digits of the address with these bytes, in the letter case of EIP-55.
std::string format_address(std::string_view address);

/// The address's bytes. Throws std::invalid_argument for a wrong length, or for mixed case with a
/// wrong checksum.
std::string parse_address(std::string_view option_name, std::string_view text);

/// The bytes of a hash or a salt. Throws std::invalid_argument unless there are 32.
std::string parse_bytes32(std::string_view option_name, std::string_view text);

bool is_zero_address(std::string_view address);

/// The value, padded on the left to 32 bytes as the ABI encodes it.
std::string encode_abi_word(std::string_view address);
std::string encode_abi_word(std::uint64_t number);

}  // namespace minsalt::detail
