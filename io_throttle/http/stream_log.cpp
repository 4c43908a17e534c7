#include "stream_log.hpp"

#include <charconv>

namespace minsalt::http {
namespace {

/// The number that directly follows the first `label` in `line`.
std::optional<std::uint32_t> parse_number_after(std::string_view line, std::string_view label) {
  const std::size_t index = line.find(label);
  if (index == std::string_view::npos) return std::nullopt;
  std::uint32_t number = 0;
  const auto result =
      std::from_chars(line.data() + index + label.size(), line.data() + line.size(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

}  // namespace

void StreamLog::parse_line(std::string_view line) {
  // Only the start of a line is libcurl's own text. The first form of each pair is that of 7.88.
  if (line.starts_with("Using Stream ID: ")) {
    stream_id_ = parse_number_after(line, ": ");
  } else if (line.starts_with("[HTTP/2] [")) {
    stream_id_ = parse_number_after(line, "] [");
  } else if (line.starts_with("recveived GOAWAY") || line.starts_with("received GOAWAY")) {
    last_stream_id_ = parse_number_after(line, "last_stream=");
  } else if (line.starts_with("REFUSED_STREAM") ||
             (line.starts_with("HTTP/2 stream ") && line.contains(" refused by server"))) {
    has_refusal_ = true;
  }
}

}  // namespace minsalt::http
