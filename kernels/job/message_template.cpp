#include "job/message_template.hpp"

#include <stdexcept>

#include "minsalt/job.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

constexpr std::string_view kPlaceholder = "{salt}";

bool is_brace(char c) { return c == '{' || c == '}'; }

void append_escaped(std::string& text, std::string_view bytes) {
  for (const char c : bytes) text.append(is_brace(c) ? 2 : 1, c);
}

}  // namespace

std::string make_template(std::string_view before, std::string_view after) {
  std::string text;
  append_escaped(text, before);
  text += kPlaceholder;
  append_escaped(text, after);
  return text;
}

std::string detail::parse_spaced_hex(std::string_view parameter_name, std::string text) {
  std::erase_if(text, [](char c) { return std::string_view(" \t\r\n").contains(c); });
  return parse_hex(parameter_name, text);
}

detail::MessageTemplate detail::parse_template(std::string_view text, bool hex) {
  if (text.size() > kMaxTemplateBytes) {
    throw std::invalid_argument("the template exceeds the limit of " +
                                std::to_string(kMaxTemplateBytes >> 20) + " MiB");
  }
  MessageTemplate parts;
  std::string* part = &parts.before;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if (!is_brace(text[i])) {
      *part += text[i];
    } else if (rest.starts_with("{{") || rest.starts_with("}}")) {
      *part += text[i++];
    } else if (!rest.starts_with(kPlaceholder)) {
      throw std::invalid_argument("invalid template: the brace at byte " + std::to_string(i + 1) +
                                  " (" + quote(rest.substr(0, 12)) +
                                  ") is not part of {salt}; write {{ or }} for a literal brace");
    } else if (part == &parts.after) {
      throw_invalid_value("template", text, "{salt} appears more than once");
    } else {
      part = &parts.after;
      i += kPlaceholder.size() - 1;
    }
  }
  if (part == &parts.before) throw_invalid_value("template", text, "missing {salt}");
  if (!hex) return parts;
  return {parse_spaced_hex("template before {salt}", std::move(parts.before)),
          parse_spaced_hex("template after {salt}", std::move(parts.after))};
}

}  // namespace minsalt
