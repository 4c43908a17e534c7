// One parser for each kind of value. Each throws std::invalid_argument with a message that has
// `parameter_name`, such as "--prefix", and the value. Any thread may call these.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "minsalt/detail/require_cxx20.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// Two lower-case digits for each byte.
std::string to_hex(std::string_view bytes);

/// The hex digits of `text`, in their own case, without a leading 0x. Their number may be odd.
std::string_view hex_digits(std::string_view parameter_name, std::string_view text);

/// The bytes that `text` spells in hex of either case, with or without 0x.
std::string parse_hex(std::string_view parameter_name, std::string_view text);

/// An integer from `min_value` to `max_value`, in decimal or, after 0x, in hex.
std::uint64_t parse_number(std::string_view parameter_name, std::string_view text,
                           std::uint64_t min_value = 0,
                           std::uint64_t max_value = std::numeric_limits<std::uint64_t>::max());

/// A decimal number from `min_value` to `max_value`, which may have a fraction and an exponent.
double parse_real(std::string_view parameter_name, std::string_view text, double min_value,
                  double max_value);

/// Seconds, or numbers with the units ms, s, m or min, h and d: "0.5", "5m", "1h30m". The result is
/// from `min_value` to 1e9 s.
std::chrono::nanoseconds parse_duration(std::string_view parameter_name, std::string_view text,
                                        std::chrono::nanoseconds min_value = {});

/// Bytes, with an optional unit in either case: K, M, G, T and KiB to TiB are powers of 1024, and
/// kB to TB are powers of 1000. A number with a unit may have a fraction.
std::uint64_t parse_byte_count(std::string_view parameter_name, std::string_view text);

/// The index of `text` in `choices`. Without an exact match, it ignores letter case, `-` and `_`.
std::size_t parse_choice(std::string_view parameter_name, std::string_view text,
                         std::span<const std::string_view> choices);

/// true or false, yes or no, 1 or 0, in either case.
bool parse_flag(std::string_view parameter_name, std::string_view text);

/// Whether `text` is the lower-case ASCII `keyword` in any letter case.
bool is_keyword(std::string_view text, std::string_view keyword);

/// Throws std::invalid_argument with the message `invalid PARAMETER_NAME "TEXT": CAUSE`.
[[noreturn]] void throw_invalid_value(std::string_view parameter_name, std::string_view text,
                                      std::string_view cause);

/// `text` in quotes for a message: on one line, and truncated if it is long.
std::string quote(std::string_view text);
/// The same for a path, which is truncated only past PATH_MAX.
std::string quote_path(std::string_view path);

}  // namespace minsalt
