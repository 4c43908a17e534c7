// The run options as the command line uses them.
#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>

#include "command.hpp"
#include "minsalt/run_options.hpp"

namespace minsalt::cli {

/// The run options with these `names`, or all of them, and then --json and --quiet.
OptionGroup get_run_option_group(std::initializer_list<std::string_view> names = {});

/// As parse_run_settings(), with `auto` as the default device.
RunSettings read_run_settings(const OptionValues& arguments);

/// While the result lives, oneTBB may start `threads` threads, even if there are fewer cores.
/// Its destruction joins oneTBB's workers, which otherwise may still be starting each other while
/// the process exits. Both affect the whole process, so they are for a program and not a library.
std::shared_ptr<void> allow_threads(unsigned threads);

}  // namespace minsalt::cli
