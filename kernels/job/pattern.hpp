// One wildcard pattern on a digest's hex digits.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace minsalt::detail {

/// The one spelling of "any digit" in a parsed pattern.
inline constexpr char kAnyDigit = '?';

/// The value of a hex digit of either case.
constexpr unsigned get_digit_value(char digit) {
  return static_cast<unsigned>(digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
}

/// Hex digits and kAnyDigit that occur in every matching digest, at one of `offset_count`
/// consecutive offsets.
struct Segment {
  std::string digits;
  std::size_t first_offset = 0;
  std::size_t offset_count = 1;

  /// An upper bound on the share of digests that contain it; it may exceed 1.
  double estimate_match_rate() const;
};

struct Pattern {
  /// As the user wrote it.
  std::string text;
  /// Hex digits, kAnyDigit and `*`, which match the whole digest. Letters are in lower case unless
  /// their case matters. It has either no `*` or several.
  std::string glob;

  /// First the digits at fixed offsets, as long as the digest, and then each part between two `*`.
  std::vector<Segment> get_segments(std::size_t digit_count) const;
};

/// Throws std::invalid_argument, with a message that starts with `parameter_name`, if `text` is
/// empty or has a character that no pattern may have.
void require_pattern_syntax(std::string_view parameter_name, std::string_view text);

/// The pattern for digests that contain `text`, which may start with 0x. Throws as above.
std::string make_contains_pattern(std::string_view parameter_name, std::string_view text);

/// Parses `text` for digests of `digit_count` hex digits. Throws std::invalid_argument.
Pattern parse_pattern(std::string_view text, std::size_t digit_count, bool is_case_sensitive);

/// Whether all of `digits` matches `glob`. With `ignores_case`, `digits` must be in lower case.
bool matches_glob(std::string_view glob, std::string_view digits, bool ignores_case);

}  // namespace minsalt::detail
