#include "minsalt/formats.hpp"

#include <array>

#include "registry/formats.hpp"

namespace minsalt {

std::span<const Format> get_formats() {
  // Never destroyed, since another thread may still use it while the process exits.
  // clang-format off
  static const auto& formats = *new std::array{
      detail::make_search_format(),
      detail::make_create2_format(),
      detail::make_create3_format(),
      detail::make_safe_format(),
      detail::make_git_format(),
      detail::make_nostr_format(),
      detail::make_hashcash_format(),
      detail::make_bitcoin_format(),
  };
  // clang-format on
  return formats;
}

const Format& get_format(std::string_view name) { return select_format(get_formats(), name); }

}  // namespace minsalt
