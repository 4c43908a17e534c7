#include "minsalt/detail/text_encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <format>
#include <stdexcept>

namespace minsalt::detail {
namespace {

using namespace std::string_view_literals;

// UTF-32LE's mark starts with UTF-16LE's, so it comes first.
constexpr auto kByteOrderMarks = std::to_array<ByteOrderMark>({{"\xef\xbb\xbf", "UTF-8"},
                                                               {"\xff\xfe\0\0"sv, "UTF-32LE"},
                                                               {"\0\0\xfe\xff"sv, "UTF-32BE"},
                                                               {"\xff\xfe", "UTF-16LE"},
                                                               {"\xfe\xff", "UTF-16BE"}});

/// Returns the number of bytes at the end of `bytes` that could not be converted.
std::size_t convert_text(const char* source_encoding, const char* target_encoding,
                         std::string bytes, std::string& text) {
  text.resize(2 * bytes.size());
  char* input = bytes.data();
  std::size_t input_size = bytes.size();
  char* output = text.data();
  std::size_t output_size = text.size();
  iconv_t converter = iconv_open(target_encoding, source_encoding);
  iconv(converter, &input, &input_size, &output, &output_size);
  iconv_close(converter);
  text.resize(text.size() - output_size);
  return input_size;
}

}  // namespace

std::optional<ByteOrderMark> find_byte_order_mark(std::string_view bytes) {
  for (const ByteOrderMark& mark : kByteOrderMarks) {
    if (bytes.starts_with(mark.bytes)) return mark;
  }
  return std::nullopt;
}

std::string decode_text(std::string_view parameter_name, std::string bytes) {
  const auto mark = find_byte_order_mark(bytes);
  if (!mark) return bytes;
  std::string text;
  const std::size_t input_size =
      convert_text(mark->encoding, "UTF-8", bytes.substr(mark->bytes.size()), text);
  if (input_size != 0) {
    throw std::invalid_argument(std::format("invalid {}: cannot decode byte {} as {}",
                                            parameter_name, bytes.size() - input_size + 1,
                                            mark->encoding));
  }
  return text;
}

std::optional<std::string_view> detect_wide_encoding(std::string_view bytes,
                                                     std::string_view ascii_text) {
  if (!bytes.contains('\0')) return std::nullopt;
  for (const char* encoding : {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
    std::string text;
    convert_text(encoding, "UTF-8", std::string(bytes), text);
    if (text.contains(ascii_text)) return encoding;
  }
  return std::nullopt;
}

bool is_utf8(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; })) return true;
  std::string text;
  return convert_text("UTF-8", "UTF-16LE", std::string(bytes), text) == 0;
}

std::string escape_unprintable(std::string_view text) {
  // The debug format also quotes the text and escapes \ and ", which a reader does not need.
  const std::string quoted = std::format("{:?}", text);
  std::string result;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '\\' || quoted[i + 1] == '"')) ++i;
    result += quoted[i];
  }
  return result;
}

}  // namespace minsalt::detail
