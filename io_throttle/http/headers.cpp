#include "headers.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace minsalt::http {

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  const auto to_lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  };
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

std::optional<std::string_view> find_header(std::span<const Header> headers,
                                            std::string_view name) {
  for (const Header& candidate : headers) {
    if (equals_ignoring_case(candidate.name, name)) return candidate.value;
  }
  return std::nullopt;
}

std::optional<std::string_view> Response::header(std::string_view name) const {
  return find_header(headers, name);
}

bool is_origin_bound(const Header& header) {
  return std::ranges::none_of(
      std::array{"Accept", "Accept-Encoding", "Accept-Language", "Range", "User-Agent"},
      [&](std::string_view name) { return equals_ignoring_case(header.name, name); });
}

void check(const Header& header) {
  const auto is_token = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) ||
           std::string_view("!#$%&'*+-.^_`|~").contains(letter);
  };
  if (header.name.empty() || !std::ranges::all_of(header.name, is_token)) {
    throw std::invalid_argument(
        "a header's name is empty, or contains a character that HTTP forbids");
  }
  if (header.value.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
    throw std::invalid_argument("the header " + header.name + " contains a line break or a NUL");
  }
}

}  // namespace minsalt::http
