// The one definition of a command and its options. Parsing, help, the man page and shell
// completion all read it.
#pragma once

#include <array>
#include <functional>

#include <optional>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "minsalt/options.hpp"

namespace minsalt::cli {

enum ExitCode { kSuccess = 0, kNoResult = 1, kBadInput = 2, kTimedOut = 3 };

inline constexpr auto kExitCodes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"0", "Found"},
    {"1", "The range ended first, the salt fails, or a request failed"},
    {"2", "Bad usage or input, or a failed read or write"},
    {"3", "Stopped by --timeout"},
    {"129, 130, 143", "Stopped by SIGHUP, SIGINT or SIGTERM"},
});

inline constexpr Option kJson{"json", "", "Print the result as one JSON object"};
inline constexpr Option kQuiet{"quiet", "", "Show no progress or warning on stderr"};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::optional<Option> operand;
  std::vector<OptionGroup> groups;
  /// Takes the values by option name, with "true" for a flag, and returns the exit code.
  /// An exception becomes one line on stderr and exit code 2.
  std::function<int(const OptionValues&)> run;
};

/// The option's name and aliases with their dashes, joined by `separator`.
inline std::string format_spellings(const Option& option, std::string_view separator) {
  std::string text = "--" + std::string(option.name);
  for (const std::string_view alias : option.get_aliases()) {
    text.append(separator).append(alias.size() == 1 ? "-" : "--").append(alias);
  }
  return text;
}

}  // namespace minsalt::cli
