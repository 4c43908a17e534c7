#include <array>
#include <utility>

#include "minsalt/batch.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/run_options.hpp"

namespace minsalt {

std::span<const Option> get_batch_options() {
  // Never destroyed, since another thread may still use it while the process exits.
  static const auto& options = *new auto([] {
    auto list =
        select_options(get_run_options(), {"threads", "device", "grain", "strategy", "backend"});
    list.push_back({"timeout", "DURATION", "Stop each row after searching it for this long"});
    list.push_back(
        {"output", "FILE", "Write the results to FILE, and resume from it if it exists"});
    list.push_back({"order", "NAME", "The order of the results: input (default) or completion"});
    return list;
  }());
  return options;
}

BatchOptions parse_batch_options(const OptionValues& values, BatchOptions defaults) {
  // In the order of the enumerators.
  constexpr std::array<std::string_view, 2> kOrderNames{"input", "completion"};
  BatchOptions options = std::move(defaults);
  RunOptions run{options.threads, options.grain, options.strategy, options.backend};
  run.devices = options.devices;
  const RunSettings settings = parse_run_settings(values, std::move(run));
  options.threads = settings.run.threads;
  options.grain = settings.run.grain;
  options.strategy = settings.run.strategy;
  options.backend = settings.run.backend;
  options.devices = settings.run.devices;
  if (settings.timeout) options.row_timeout = settings.timeout;
  if (const auto path = values.get_nonempty("output")) options.output = *path;
  if (const auto text = values.get("order")) {
    options.order = static_cast<ResultOrder>(parse_choice("--order", *text, kOrderNames));
  }
  return options;
}

}  // namespace minsalt
