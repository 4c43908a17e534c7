#pragma once

#include <minsalt/http.hpp>
#include <optional>
#include <span>
#include <string_view>

namespace minsalt::http {

bool equals_ignoring_case(std::string_view left, std::string_view right);

/// The value of the first header of that name, in any letter case.
std::optional<std::string_view> find_header(std::span<const Header> headers, std::string_view name);

}  // namespace minsalt::http
