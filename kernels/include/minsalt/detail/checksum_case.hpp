// Shared between minsalt's libraries. Not part of the API.
#pragma once

#include <string>
#include <string_view>

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

/// The 40 hex digits of the 20 bytes `address`, in the letter case of EIP-55 and without 0x.
std::string to_checksum_case(std::string_view address);

}  // namespace detail
}  // namespace minsalt
