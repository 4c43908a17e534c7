#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace [[gnu::visibility("default")]] minsalt {
namespace detail {

struct ByteOrderMark {
  std::string_view bytes;
  /// The encoding's name, as iconv(3) takes it.
  const char* encoding;
};

/// The byte-order mark that `bytes` starts with, if any.
std::optional<ByteOrderMark> find_byte_order_mark(std::string_view bytes);

/// `bytes` without its byte-order mark, converted to UTF-8 from the encoding that the mark names;
/// unchanged if there is no mark. Throws std::invalid_argument if it is invalid in that encoding.
std::string decode_text(std::string_view parameter_name, std::string bytes);

/// The name of the UTF-16 or UTF-32 encoding in which `bytes` contains `ascii_text`, if any.
std::optional<std::string_view> detect_wide_encoding(std::string_view bytes,
                                                     std::string_view ascii_text);

/// Whether `bytes` is valid UTF-8.
bool is_utf8(std::string_view bytes);

/// `text` with control characters and bytes that are not UTF-8 written as escapes.
std::string escape_unprintable(std::string_view text);

}  // namespace detail
}  // namespace minsalt
