#include "run_arguments.hpp"

#include <oneapi/tbb/global_control.h>

namespace minsalt::cli {

OptionGroup get_run_option_group(std::initializer_list<std::string_view> names) {
  OptionGroup group{"Run", select_options(get_run_options(), names)};
  group.options.insert(group.options.end(), {kJson, kQuiet});
  return group;
}

RunSettings read_run_settings(const OptionValues& arguments) {
  return parse_run_settings(arguments, {.devices = "auto"});
}

std::shared_ptr<void> allow_threads(unsigned threads) {
  auto* limit =
      threads <= 1 ? nullptr
                   : new tbb::global_control(tbb::global_control::max_allowed_parallelism, threads);
  return {limit, [](const tbb::global_control* control) {
            tbb::task_scheduler_handle scheduler{tbb::attach{}};
            delete control;
            tbb::finalize(scheduler, std::nothrow);
          }};
}

}  // namespace minsalt::cli
