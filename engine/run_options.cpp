#include "minsalt/run_options.hpp"

#include <array>
#include <stdexcept>
#include <utility>

#include "minsalt/parse.hpp"

namespace minsalt {

std::span<const Option> get_run_options() {
  static constexpr auto kOptions = std::to_array<Option>({
      {.name = "threads",
       .value = "N",
       .help = "Number of CPU threads; auto (default) or 0 is every usable core",
       .aliases = "j jobs"},
      {"device", "LIST",
       "auto (default), or any of cpu, gpu and the ids that `minsalt info` lists"},
      {"grain", "N|auto",
       "Salts that a thread takes at a time; auto adapts it (default: the profile's, or auto)"},
      {"strategy", "NAME", "batched (default), or a baseline: sequential or per-item"},
      {"backend", "NAME", "Force a kernel back end; `minsalt info` lists them"},
      {"timeout", "DURATION", "Stop after this long, such as 30, 5m or 1h30m, with exit code 3"},
      {"checkpoint", "FILE", "Save the position in FILE, and resume from it if it exists"},
      {"checkpoint-interval", "DURATION", "Time between saves of the checkpoint (default 2s)"},
  });
  return kOptions;
}

RunSettings parse_run_settings(const OptionValues& values, RunOptions defaults) {
  // In the order of the enumerators.
  constexpr std::array<std::string_view, 3> kStrategyNames{"batched", "sequential", "per-item"};
  RunSettings settings{std::move(defaults)};
  RunOptions& run = settings.run;
  if (const auto text = values.get("threads")) {
    run.threads = is_keyword(*text, "auto")
                      ? 0
                      : static_cast<unsigned>(parse_number("--threads", *text, 0, kMaxThreads));
  }
  if (const auto text = values.get("grain")) {
    run.grain = is_keyword(*text, "auto") ? 0 : parse_number("--grain", *text, 1);
  }
  if (const auto text = values.get("strategy")) {
    run.strategy = static_cast<Strategy>(parse_choice("--strategy", *text, kStrategyNames));
  }
  if (auto text = values.get("device")) run.devices = std::move(*text);
  if (auto text = values.get("backend")) run.backend = std::move(*text);
  if (const auto text = values.get("timeout")) {
    settings.timeout = parse_duration("--timeout", *text);
    run.deadline = std::chrono::steady_clock::now() + *settings.timeout;
  }
  if (const auto path = values.get_nonempty("checkpoint")) settings.checkpoint.emplace(*path);
  if (const auto text = values.get("checkpoint-interval")) {
    if (!settings.checkpoint)
      throw std::invalid_argument("--checkpoint-interval requires --checkpoint");
    settings.checkpoint->interval =
        parse_duration("--checkpoint-interval", *text, std::chrono::milliseconds(1));
  }
  return settings;
}

SearchResult search(const PreparedJob& prepared, const ValidJob& valid_job,
                    const RunSettings& settings) {
  if (settings.checkpoint) require_reproducible_job(prepared, "--checkpoint");
  if (settings.run.on_warning) {
    for (const std::string& warning : prepared.warnings) settings.run.on_warning(warning);
  }
  SearchResult result =
      settings.checkpoint ? search_with_checkpoint(prepared.job, *settings.checkpoint, settings.run)
                          : search(valid_job, settings.run);
  if (prepared.apply_result) prepared.apply_result(result);
  return result;
}

}  // namespace minsalt
