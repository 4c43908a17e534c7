// Lists of patterns for Job::patterns. Any thread may call these functions.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/detail/require_cxx20.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// The most elements of Job::patterns.
inline constexpr std::size_t kMaxPatternCount = 100'000;

/// The patterns in the UTF-8 `text` of a pattern file: one on each line, or all on one line. It
/// skips empty lines, comments after `#`, quotes and a `pattern` header. Throws
/// std::invalid_argument, with a message that starts with `parameter_name` and names the line, and
/// also if there is no pattern.
std::vector<std::string> parse_pattern_file(std::string_view parameter_name, std::string_view text);

}  // namespace minsalt
