// What every searching command does once it has its job.
#pragma once

#include <functional>
#include <optional>

#include "command.hpp"
#include "minsalt/run_options.hpp"

namespace minsalt::cli {

/// Searches with the options of get_run_option_group(), shows progress, stops on a signal, prints
/// the result, and returns the exit code.
int run_search(const OptionValues& arguments, const PreparedJob& prepared);

/// Where a search runs. It returns nothing in a process that only helps another to search.
using Launcher = std::function<std::optional<SearchResult>(const PreparedJob&, const RunSettings&)>;

/// Has run_search() use `launcher`, in place of searching in this process alone.
void set_launcher(Launcher launcher);

}  // namespace minsalt::cli
