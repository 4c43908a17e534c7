#include <format>
#include <stdexcept>
#include <utility>

#include "minsalt/detail/text_encoding.hpp"
#include "minsalt/formats.hpp"
#include "minsalt/job_options.hpp"
#include "registry/formats.hpp"

namespace minsalt {
namespace {

using namespace detail;

// The offset of the first line end that only white space follows, or npos.
std::size_t find_final_line_end(std::string_view text) {
  return text.find_first_of("\r\n", text.find_last_not_of(" \t\r\n") + 1);
}

void require_unambiguous_template(std::string_view bytes) {
  std::string cause;
  if (const auto mark = find_byte_order_mark(bytes)) {
    cause = std::format("starts with a {} byte-order mark", mark->encoding);
  }
  if (find_final_line_end(bytes) != std::string_view::npos) {
    cause += cause.empty() ? "ends with a newline" : " and ends with a newline";
  }
  if (cause.empty()) return;
  throw std::invalid_argument(std::format(
      "ambiguous --template-file: the file {}, which may not belong to the message; specify "
      "--template-exact to hash the exact bytes, or --template-text to hash the text without a "
      "byte-order mark or final line end",
      cause));
}

// The template parser would report only a stray brace.
void reject_wide_placeholder(std::string_view bytes) {
  constexpr std::string_view kPlaceholder = "{salt}";
  if (bytes.contains(kPlaceholder)) return;
  if (const auto encoding = detect_wide_encoding(bytes, kPlaceholder)) {
    throw std::invalid_argument(
        std::format("invalid --template-file: the file is in {}; save it as UTF-8, or with a "
                    "byte-order mark for --template-text",
                    *encoding));
  }
}

std::string decode_template_text(std::string bytes) {
  std::string text;
  for (const char character : decode_text("--template-file", std::move(bytes))) {
    if (character == '\n' && text.ends_with('\r')) text.pop_back();
    text += character;
  }
  if (!is_utf8(text)) {
    throw std::invalid_argument(
        "invalid --template-file: the file is not UTF-8 (Latin-1 or another code page?); save it "
        "as UTF-8, or specify --template-exact to hash its bytes");
  }
  return text.substr(0, find_final_line_end(text));
}

std::optional<std::string> read_template_file(const OptionValues& values) {
  const bool exact = values.get_flag("template-exact");
  const bool text = values.get_flag("template-text");
  if (exact && text) values.check_exclusive({"template-exact", "template-text"});
  auto bytes = values.read_bytes("template-file", kMaxTemplateBytes);
  if (!bytes) {
    if (!exact && !text) return std::nullopt;
    throw std::invalid_argument(
        std::format("--template-{} requires --template-file", exact ? "exact" : "text"));
  }
  if (exact || !find_byte_order_mark(*bytes)) reject_wide_placeholder(*bytes);
  if (exact) return bytes;
  // Neither white space nor a byte-order mark can be part of a hex template's message.
  if (text || values.get_flag("hex")) return decode_template_text(std::move(*bytes));
  require_unambiguous_template(*bytes);
  return bytes;
}

std::string format_search_line(const ValidJob& job, const Hit& hit) {
  std::string line = std::to_string(hit.salt) + '\t' + hit.digest.hex();
  if (const auto text = get_distinct_salt_text(job, hit)) line += '\t' + *text;
  return line;
}

PreparedJob prepare_search(const OptionValues& values) {
  auto message = read_template(values);
  if (!message) {
    throw std::invalid_argument(
        "missing template: specify one such as 'hello{salt}', --template-file, or --before and "
        "--after");
  }
  PreparedJob prepared{{.message = std::move(*message)}, {format_search_line}};
  apply_job_options(values, prepared.job);
  return prepared;
}

}  // namespace

std::optional<std::string> read_template(const OptionValues& values) {
  auto message = get_inline_template(values);
  if (message && values.has("template-file")) {
    throw std::invalid_argument("a template and --template-file are mutually exclusive");
  }
  auto file_message = read_template_file(values);
  return message ? std::move(message) : std::move(file_message);
}

std::optional<std::string> get_distinct_salt_text(const ValidJob& job, const Hit& hit) {
  if (!job.has_text_encoding()) return std::nullopt;
  const std::string text = job.encode_salt(hit.salt);
  if (text == std::to_string(hit.salt)) return std::nullopt;
  return detail::escape_unprintable(text);
}

Format detail::make_search_format() {
  OptionGroup message{"Template", select_options(get_template_options(), {"before", "after"})};
  message.options.append_range(std::initializer_list<Option>{
      {"template-file", "FILE", "Read the template from FILE; - is stdin"},
      {"template-exact", "",
       "Hash that file's exact bytes, a byte-order mark and a final line end too"},
      {"template-text", "",
       "Read that file as text: UTF-8, LF line ends, no byte-order mark or final line end"}});
  return {"search",
          "Find the least salt whose hash meets a condition",
          get_template_options().front(),
          {message, get_job_option_group()},
          prepare_search};
}

}  // namespace minsalt
