#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "minsalt/format.hpp"

namespace minsalt::bindings {

/// A format and values for its options and for the run options.
struct Request {
  /// Throws std::invalid_argument for an unknown format.
  explicit Request(std::string_view format_name);

  /// Throws std::invalid_argument if neither the format nor a run has an option with this name.
  const Option& get_option(std::string_view name) const;

  const Format* format;
  OptionValues values;
};

/// The operand of `format`, its other options, and then the run options.
std::vector<const Option*> list_options(const Format& format);

/// Whether the option's value is hex digits.
bool takes_hex(const Option& option);

/// The value of `option` that stands for `bytes`: their hex if it takes hex, or else themselves.
std::string encode_bytes(const Option& option, std::string_view bytes);

}  // namespace minsalt::bindings
