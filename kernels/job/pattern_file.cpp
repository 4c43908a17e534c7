#include "minsalt/pattern_file.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "job/pattern.hpp"

namespace minsalt {
namespace {

// Removes the first line from `text`, with its LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

// Removes the first non-empty field from `line`. No pattern contains a separator or a quote.
std::string_view take_field(std::string_view& line) {
  // The last two bytes are a no-break space.
  constexpr std::string_view kDelimiters = " \t,;|\"'\xc2\xa0";
  line.remove_prefix(std::min(line.find_first_not_of(kDelimiters), line.size()));
  const std::string_view field = line.substr(0, line.find_first_of(kDelimiters));
  line.remove_prefix(field.size());
  return field;
}

bool is_pattern_header(std::string_view field) {
  const auto to_lower = [](char symbol) { return symbol | 0x20; };
  if (to_lower(field.back()) == 's') field.remove_suffix(1);
  return std::ranges::equal(field, std::string_view("pattern"), {}, to_lower);
}

}  // namespace

std::vector<std::string> parse_pattern_file(std::string_view parameter_name,
                                            std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string> patterns;
  std::size_t row_count = 0;
  std::string first_list_location;
  for (std::size_t line_number = 1; !text.empty(); ++line_number) {
    std::string_view line = take_line(text);
    line = line.substr(0, line.find('#'));
    if (line.empty()) continue;
    const std::string location = std::format("{} line {}", parameter_name, line_number);
    const std::size_t previous_count = patterns.size();
    for (std::string_view field; !(field = take_field(line)).empty();) {
      if (patterns.empty() && is_pattern_header(field)) continue;
      try {
        detail::require_pattern_syntax(location, field);
      } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(
            std::format("{}; put # before a title or comment", error.what()));
      }
      if (patterns.size() == kMaxPatternCount) {
        throw std::invalid_argument(
            std::format("{} exceeds the limit of {} patterns", location, kMaxPatternCount));
      }
      patterns.emplace_back(field);
    }
    if (patterns.size() > previous_count) ++row_count;
    if (patterns.size() > previous_count + 1 && first_list_location.empty())
      first_list_location = location;
  }
  if (patterns.empty())
    throw std::invalid_argument(std::format("invalid {}: the file has no pattern", parameter_name));
  // A column of row numbers or counts would be read as short patterns, which match at once.
  if (row_count > 1 && !first_list_location.empty()) {
    throw std::invalid_argument(std::format(
        "{} has several columns; write one pattern on each line, and any comment after #",
        first_list_location));
  }
  return patterns;
}

}  // namespace minsalt
