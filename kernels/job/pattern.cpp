#include "job/pattern.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <stdexcept>

#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

// `x` and `X` are also wildcards. So 0x is a digit and a wildcard in a full-length pattern that
// uses `x` again, and 0X is the hex prefix only where the pattern would otherwise be too long.
bool has_hex_prefix(std::string_view text, std::size_t digit_count) {
  if (text.starts_with("0X")) return text.size() == digit_count + 2;
  return text.starts_with("0x") && (text.size() != digit_count || !text.substr(2).contains('x'));
}

std::size_t count_glob_digits(std::string_view glob) {
  return glob.size() - static_cast<std::size_t>(std::ranges::count(glob, '*'));
}

// The digits before the first `*` and after the last, with kAnyDigit between them.
std::string expand_anchored_digits(std::string_view glob, std::size_t digit_count) {
  const std::string_view tail = glob.contains('*') ? glob.substr(glob.rfind('*') + 1) : "";
  std::string digits(glob.substr(0, glob.find('*')));
  digits.resize(digit_count - tail.size(), kAnyDigit);
  return digits.append(tail);
}

}  // namespace

double Segment::estimate_match_rate() const {
  const auto fixed_count = std::ssize(digits) - std::ranges::count(digits, kAnyDigit);
  return std::ldexp(static_cast<double>(offset_count), -4 * static_cast<int>(fixed_count));
}

std::vector<Segment> Pattern::get_segments(std::size_t digit_count) const {
  std::vector<Segment> segments{{expand_anchored_digits(glob, digit_count)}};
  if (!glob.contains('*')) return segments;
  const std::size_t offset_count = digit_count - count_glob_digits(glob) + 1;
  std::size_t offset = glob.find('*');
  const std::string_view middle = std::string_view(glob).substr(0, glob.rfind('*')).substr(offset);
  for (const auto part : middle | std::views::split('*')) {
    const std::string_view digits(part);
    if (const auto first = digits.find_first_not_of(kAnyDigit); first != std::string_view::npos) {
      segments.emplace_back(
          std::string(digits.substr(first, digits.find_last_not_of(kAnyDigit) + 1 - first)),
          offset + first, offset_count);
    }
    offset += digits.size();
  }
  return segments;
}

void require_pattern_syntax(std::string_view parameter_name, std::string_view text) {
  if (text.empty() || text == "0x") throw_invalid_value(parameter_name, text, "it has no digit");
  const std::size_t index = text.find_first_not_of("0123456789abcdefABCDEFxX.?*");
  if (index == std::string_view::npos) return;
  throw_invalid_value(
      parameter_name, text,
      std::format("{} at byte {} is not a hex digit or one of the wildcards X x . ? *",
                  quote(text.substr(index, 1)), index + 1));
}

std::string make_contains_pattern(std::string_view parameter_name, std::string_view text) {
  require_pattern_syntax(parameter_name, text);
  return std::format("*{}*", text.substr(text.starts_with("0x") ? 2 : 0));
}

Pattern parse_pattern(std::string_view text, std::size_t digit_count, bool is_case_sensitive) {
  require_pattern_syntax("--pattern", text);
  std::string glob;
  for (const char symbol : text.substr(has_hex_prefix(text, digit_count) ? 2 : 0)) {
    if (symbol == 'x' || symbol == 'X' || symbol == '.') {
      glob += kAnyDigit;
    } else if (symbol != '*' || !glob.ends_with('*')) {
      glob += is_case_sensitive ? symbol : static_cast<char>(symbol | 0x20);
    }
  }
  const std::size_t glob_digit_count = count_glob_digits(glob);
  if (glob_digit_count > digit_count) {
    throw_invalid_value(
        "--pattern", text,
        std::format("it has {} digits, but the digest has {}", glob_digit_count, digit_count));
  }
  if (glob.size() - glob_digit_count <= 1) glob = expand_anchored_digits(glob, digit_count);
  return {std::string(text), std::move(glob)};
}

bool matches_glob(std::string_view glob, std::string_view digits, bool ignores_case) {
  const char case_bit = ignores_case ? 0x20 : 0;
  const auto matches_digit = [&](char digit, char symbol) {
    return symbol == kAnyDigit || (symbol | case_bit) == digit;
  };
  const auto matches_part = [&](std::string_view part, std::size_t offset) {
    return std::ranges::equal(digits.substr(offset, part.size()), part, matches_digit);
  };
  const std::size_t first_star = glob.find('*');
  if (first_star == std::string_view::npos) return matches_part(glob, 0);
  const std::string_view tail = glob.substr(glob.rfind('*') + 1);
  const std::size_t tail_offset = digits.size() - tail.size();
  if (!matches_part(glob.substr(0, first_star), 0) || !matches_part(tail, tail_offset))
    return false;
  // The leftmost occurrence of each part leaves the most digits for the others.
  std::string_view rest = digits.substr(first_star, tail_offset - first_star);
  for (const auto part :
       glob.substr(first_star, glob.rfind('*') - first_star) | std::views::split('*')) {
    const auto found = std::ranges::search(rest, part, matches_digit);
    if (found.size() != part.size()) return false;
    rest = {found.end(), rest.end()};
  }
  return true;
}

}  // namespace minsalt::detail
