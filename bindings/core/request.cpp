#include "request.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <stdexcept>

#include "minsalt/formats.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/run_options.hpp"

namespace minsalt::bindings {

Request::Request(std::string_view format_name) : format(&get_format(format_name)) {}

const Option& Request::get_option(std::string_view name) const {
  if (const Option* option = find_option(*format, name)) return *option;
  if (const Option* option = find_option(get_run_options(), name)) return *option;
  throw std::invalid_argument(
      std::format("unknown option {} for the format {}", quote(name), format->name));
}

std::vector<const Option*> list_options(const Format& format) {
  std::vector<const Option*> options;
  if (format.operand) options.push_back(&*format.operand);
  for (const OptionGroup& group : format.groups) {
    for (const Option& option : group.options) options.push_back(&option);
  }
  for (const Option& option : get_run_options()) options.push_back(&option);
  return options;
}

bool takes_hex(const Option& option) {
  constexpr std::array<std::string_view, 4> kPlaceholders{"HEX", "ADDRESS", "P", "PATTERN"};
  return std::ranges::contains(kPlaceholders, option.value);
}

std::string encode_bytes(const Option& option, std::string_view bytes) {
  return takes_hex(option) ? to_hex(bytes) : std::string(bytes);
}

}  // namespace minsalt::bindings
