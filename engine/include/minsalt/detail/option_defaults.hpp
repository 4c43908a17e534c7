// How the values of one job in a batch combine with the batch's defaults.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "minsalt/options.hpp"

namespace minsalt::detail {

/// Whether a job's own `values` replace the default of the option `name`.
inline bool overrides_default(const OptionValues& values, std::string_view name) {
  using Names = std::initializer_list<std::string_view>;
  const auto has_any = [&](Names names) {
    return std::ranges::any_of(names, [&](std::string_view other) { return values.has(other); });
  };
  // These options build one list.
  const Names pattern_options{"pattern", "pattern-file", "contains"};
  if (std::ranges::contains(pattern_options, name)) return has_any(pattern_options);
  // These are alternative forms of the message, and `before` and `after` are halves of one.
  if (name == "before" || name == "after") return has_any({name, "template", "template-file"});
  if (name.starts_with("template")) {
    if (has_any({"before", "after", "template"})) return true;
    if (name == "template") return values.has("template-file");
  }
  return values.has(name);
}

}  // namespace minsalt::detail
