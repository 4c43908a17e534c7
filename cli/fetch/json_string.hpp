#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace minsalt::cli {

/// All ASCII, so that no text of a user or a server can drive a terminal. A byte that is not UTF-8
/// becomes U+FFFD.
inline std::string format_json_string(std::string_view text) {
  // Constructing a serializer costs as much as the rest of a row.
  const auto is_literal = [](char byte) {
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
  };
  if (std::ranges::all_of(text, is_literal)) return std::string(1, '"').append(text) += '"';
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

}  // namespace minsalt::cli
