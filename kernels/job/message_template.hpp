#pragma once

#include <string>
#include <string_view>

namespace minsalt::detail {

/// The bytes on either side of the salt, or of the previous stage's digest.
struct MessageTemplate {
  std::string before;
  std::string after;
};

MessageTemplate parse_template(std::string_view text, bool hex);

/// As parse_hex(), but ignores white space: long hex comes in lines or groups.
std::string parse_spaced_hex(std::string_view parameter_name, std::string text);

}  // namespace minsalt::detail
