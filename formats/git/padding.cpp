#include "git/padding.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <stdexcept>
#include <utility>

namespace minsalt::detail {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;
constexpr std::string_view kWhitespace = " \t\r\n";
constexpr std::string_view kPaddingHeader = "padding ";
// The text after the padding is hashed for every salt. Up to this size it takes three blocks.
constexpr std::size_t kMaxMessageSizeAfterHeader = 160;

// With the last header's line end, and without the empty line before the message.
std::string_view get_headers(std::string_view object) {
  const std::size_t separator = object.find("\n\n");
  if (separator != kNotFound) return object.substr(0, separator + 1);
  if (!object.ends_with('\n'))
    throw std::invalid_argument("invalid commit: the last header is truncated");
  return object;
}

// Removes the first line from `text`, and returns it with its line end.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

// The end of the last signature's text. A header continues in lines that start with a space.
std::optional<std::size_t> find_signature_end(std::string_view headers) {
  std::optional<std::size_t> end;
  bool in_signature = false;
  for (std::string_view rest = headers; !rest.empty();) {
    const std::size_t offset = headers.size() - rest.size();
    const std::string_view line = take_line(rest);
    if (!line.starts_with(' ')) {
      in_signature = line.starts_with("gpgsig ") || line.starts_with("gpgsig-sha256 ");
    }
    const std::size_t last = line.find_last_not_of(" \t\n");
    // A header's name keeps the space after it.
    if (in_signature && last != kNotFound) end = offset + std::max(last, line.find(' ')) + 1;
  }
  return end;
}

std::string remove_header_padding(std::string_view headers) {
  std::string result;
  while (!headers.empty()) {
    const std::string_view line = take_line(headers);
    const bool is_padding = line.starts_with(kPaddingHeader) &&
                            line.size() > kPaddingHeader.size() + kMinPaddingWidth &&
                            line.find_first_not_of(kWhitespace, kPaddingHeader.size()) == kNotFound;
    if (!is_padding) result += line;
  }
  return result;
}

std::string remove_message_padding(std::string_view message) {
  std::string result;
  for (const char character : message) {
    if (character == '\r' || character == '\n') {
      const std::size_t text_size = result.find_last_not_of(kPaddingAlphabet) + 1;
      if (result.size() - text_size >= kMinPaddingWidth) result.resize(text_size);
    }
    result += character;
  }
  return result;
}

std::string_view trim_end(std::string_view text) {
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

// The offset of the last paragraph of `text`, which ends in a line that is not blank.
std::size_t find_last_paragraph(std::string_view text) {
  std::size_t start = text.rfind('\n') + 1;
  while (start != 0) {
    const std::size_t previous = text.substr(0, start - 1).rfind('\n') + 1;
    if (trim_end(text.substr(previous, start - previous)).empty()) break;
    start = previous;
  }
  return start;
}

// Errs towards true, which only moves the padding to an earlier paragraph.
bool has_trailer(std::string_view paragraph) {
  while (!paragraph.empty()) {
    const std::string_view line = take_line(paragraph);
    const auto* token_end = std::ranges::find_if_not(
        line, [](unsigned char character) { return std::isalnum(character) || character == '-'; });
    const std::string_view rest(token_end, line.end());
    const std::size_t separator = rest.find_first_not_of(kPaddingAlphabet);
    if (separator != kNotFound && rest[separator] == ':') return true;
    if (line.starts_with("(cherry picked from commit ")) return true;
  }
  return false;
}

// The last position in `message` that is outside the subject, which `git revert` quotes, and the
// trailers, which `--signoff` compares and appends to. Nothing if there is no such position.
std::optional<CommitParts> split_message(std::string_view message) {
  const std::string_view text = trim_end(message);
  const auto get_preceding_text = [](std::string_view part) {
    return trim_end(part.substr(0, find_last_paragraph(part)));
  };
  // git looks for the trailers above any final comment lines, such as a merge's conflict list.
  std::string_view content = text;
  while (content.substr(find_last_paragraph(content)).starts_with('#')) {
    content = get_preceding_text(content);
  }
  const std::string_view before_trailers = get_preceding_text(content);
  if (before_trailers.empty() || !has_trailer(content.substr(find_last_paragraph(content)))) {
    if (text.empty()) return std::nullopt;
    return CommitParts{std::string(message.substr(0, message.find('\n', text.size()))) + "\n\n",
                       "\n"};
  }
  if (get_preceding_text(before_trailers).empty()) return std::nullopt;
  const std::size_t line_end = message.find_first_not_of(kPaddingAlphabet, before_trailers.size());
  return CommitParts{std::string(before_trailers), std::string(message.substr(line_end))};
}

}  // namespace

CommitParts split_commit(std::string_view object) {
  const std::string_view headers = get_headers(object);
  // A signature covers all but its own header, and its checkers stop reading at its END marker.
  if (const auto end = find_signature_end(headers)) {
    return {std::string(object.substr(0, *end)),
            std::string(object.substr(object.find('\n', *end)))};
  }
  const std::string unpadded_headers = remove_header_padding(headers);
  // With the empty line that precedes it.
  const std::string message = remove_message_padding(object.substr(headers.size()));
  auto parts = split_message(message);
  if (parts &&
      parts->before_padding.size() + parts->after_padding.size() > kMaxMessageSizeAfterHeader) {
    return {unpadded_headers + parts->before_padding, std::move(parts->after_padding)};
  }
  return {unpadded_headers + std::string(kPaddingHeader), '\n' + message};
}

}  // namespace minsalt::detail
