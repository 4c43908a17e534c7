#include "minsalt/parse.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <format>
#include <optional>
#include <stdexcept>

namespace minsalt {
namespace {

bool has_hex_mark(std::string_view text) {
  return text.starts_with("0x") || text.starts_with("0X");
}

struct Unit {
  std::string_view name;
  std::uint64_t factor;
};

// In milliseconds.
constexpr auto kTimeUnits = std::to_array<Unit>(
    {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"min", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}});
// clang-format off
constexpr auto kByteUnits = std::to_array<Unit>({
    {"b", 1},
    {"k", 1ULL << 10}, {"kib", 1ULL << 10}, {"kb", 1'000},
    {"m", 1ULL << 20}, {"mib", 1ULL << 20}, {"mb", 1'000'000},
    {"g", 1ULL << 30}, {"gib", 1ULL << 30}, {"gb", 1'000'000'000},
    {"t", 1ULL << 40}, {"tib", 1ULL << 40}, {"tb", 1'000'000'000'000}});
// clang-format on

char to_lower_case(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a')
                                              : character;
}

std::optional<std::uint64_t> to_integer(std::string_view text) {
  const bool hex = has_hex_mark(text);
  std::uint64_t number = 0;
  const auto [stop, error] =
      std::from_chars(text.begin() + (hex ? 2 : 0), text.end(), number, hex ? 16 : 10);
  return error == std::errc{} && stop == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<double> to_real(std::string_view text) {
  double number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && stop == text.end() ? std::optional(number) : std::nullopt;
}

// Removes a number and its unit from the start of `text`, and returns their product; NaN if `text`
// does not start with both, or the number is negative.
double consume_quantity(std::string_view& text, std::span<const Unit> units) {
  const auto skip_spaces = [&] {
    text = text.substr(std::min(text.find_first_not_of(' '), text.size()));
  };
  double number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  text = {stop, text.end()};
  skip_spaces();
  const std::string_view unit_name = text.substr(0, text.find_first_of(" .0123456789"));
  text.remove_prefix(unit_name.size());
  skip_spaces();
  for (const Unit& unit : units) {
    if (error != std::errc{} || number < 0 || !is_keyword(unit_name, unit.name)) continue;
    return number * static_cast<double>(unit.factor);
  }
  return std::numeric_limits<double>::quiet_NaN();
}

std::string quote_at_most(std::string_view text, std::size_t max_bytes) {
  return std::format("{:?}{}", text.substr(0, max_bytes), text.size() > max_bytes ? "..." : "");
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(2 * bytes.size(), '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(bytes[i]);
    text[2 * i] = kDigits[byte >> 4];
    text[2 * i + 1] = kDigits[byte & 15];
  }
  return text;
}

std::string_view hex_digits(std::string_view parameter_name, std::string_view text) {
  const std::string_view digits = text.substr(has_hex_mark(text) ? 2 : 0);
  // Inline, since a library call for each digit was a tenth of a short search's time.
  const auto is_digit = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
  };
  const auto bad =
      static_cast<std::size_t>(std::ranges::find_if_not(digits, is_digit) - digits.begin());
  if (bad != digits.size()) {
    throw_invalid_value(
        parameter_name, text,
        std::format("{} at byte {} is not a hex digit", quote(digits.substr(bad, 1)),
                    text.size() - digits.size() + bad + 1));
  }
  return digits;
}

std::string parse_hex(std::string_view parameter_name, std::string_view text) {
  const std::string_view digits = hex_digits(parameter_name, text);
  if (digits.size() % 2 != 0) throw_invalid_value(parameter_name, text, "odd number of hex digits");
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    unsigned char byte = 0;
    std::from_chars(&digits[2 * i], &digits[2 * i] + 2, byte, 16);
    bytes[i] = static_cast<char>(byte);
  }
  return bytes;
}

std::uint64_t parse_number(std::string_view parameter_name, std::string_view text,
                           std::uint64_t min_value, std::uint64_t max_value) {
  const auto number = to_integer(text);
  if (number && min_value <= *number && *number <= max_value) return *number;
  const bool has_exponent = text.find_first_of("eE") != std::string_view::npos && to_real(text);
  throw_invalid_value(parameter_name, text,
                      std::format("expected an integer from {} to {}{}", min_value, max_value,
                                  has_exponent ? ", without an exponent" : ""));
}

double parse_real(std::string_view parameter_name, std::string_view text, double min_value,
                  double max_value) {
  const auto number = to_real(text);
  if (number && min_value <= *number && *number <= max_value) return *number;
  throw_invalid_value(parameter_name, text,
                      std::format("expected a number from {} to {}", min_value, max_value));
}

std::chrono::nanoseconds parse_duration(std::string_view parameter_name, std::string_view text,
                                        std::chrono::nanoseconds min_value) {
  std::optional<double> seconds = to_real(text);
  if (!seconds) {
    std::string_view rest = text;
    seconds = consume_quantity(rest, kTimeUnits) / 1000;
    while (*seconds >= 0 && !rest.empty()) *seconds += consume_quantity(rest, kTimeUnits) / 1000;
  }
  const double min_seconds = std::chrono::duration<double>(min_value).count();
  if (min_seconds <= *seconds && *seconds <= 1e9) {
    return std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(*seconds));
  }
  throw_invalid_value(parameter_name, text,
                      std::format("expected a duration from {} to 1e9 seconds, such as 30, 250ms, "
                                  "5m or 1h30m",
                                  min_seconds));
}

std::uint64_t parse_byte_count(std::string_view parameter_name, std::string_view text) {
  if (const auto byte_count = to_integer(text)) return *byte_count;
  std::string_view rest = text;
  const double byte_count = std::round(consume_quantity(rest, kByteUnits));
  if (rest.empty() && byte_count < 0x1p64) return static_cast<std::uint64_t>(byte_count);
  throw_invalid_value(parameter_name, text,
                      "expected a size below 2^64 bytes, such as 4096, 64K, 1M or 1.5GB");
}

std::size_t parse_choice(std::string_view parameter_name, std::string_view text,
                         std::span<const std::string_view> choices) {
  const auto normalize = [](std::string_view spelling) {
    std::string normalized;
    for (const char character : spelling) {
      if (character != '-' && character != '_') normalized += to_lower_case(character);
    }
    return normalized;
  };
  // The exact spelling is tried first, since the encodings `hex` and `HEX` differ.
  auto choice = std::ranges::find(choices, text);
  // A leading dash is a sign, as in -1.
  if (choice == choices.end() && !text.starts_with('-')) {
    choice = std::ranges::find(choices, normalize(text), normalize);
  }
  if (choice != choices.end()) return static_cast<std::size_t>(choice - choices.begin());
  std::string cause = "expected one of ";
  for (const std::string_view& name : choices)
    cause.append(&name == choices.data() ? "" : ", ").append(name);
  throw_invalid_value(parameter_name, text, cause);
}

bool parse_flag(std::string_view parameter_name, std::string_view text) {
  constexpr std::array<std::string_view, 6> kChoices{"true", "false", "yes", "no", "1", "0"};
  return parse_choice(parameter_name, text, kChoices) % 2 == 0;
}

bool is_keyword(std::string_view text, std::string_view keyword) {
  return std::ranges::equal(text, keyword, {}, to_lower_case);
}

void throw_invalid_value(std::string_view parameter_name, std::string_view text,
                         std::string_view cause) {
  throw std::invalid_argument(std::format("invalid {} {}: {}", parameter_name, quote(text), cause));
}

std::string quote(std::string_view text) { return quote_at_most(text, 80); }
std::string quote_path(std::string_view path) { return quote_at_most(path, PATH_MAX); }

}  // namespace minsalt
