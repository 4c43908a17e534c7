#include "minsalt/tune.hpp"

#include <ranges>
#include <stdexcept>

#include "commands/commands.hpp"
#include "interrupt.hpp"
#include "minsalt/job_options.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/profile.hpp"
#include "run_arguments.hpp"
#include "terminal.hpp"

namespace minsalt::cli {
namespace {

Job job_to_tune(const OptionValues& arguments) {
  Job job{.message = arguments.get("template").value_or("minsalt{salt}"), .zero_bits = 64};
  apply_job_options(arguments, job);
  return job;
}

TuneOptions read_tune_options(const OptionValues& arguments, const RunOptions& run) {
  TuneOptions options{.threads = run.threads, .backend = run.backend, .devices = run.devices};
  if (const auto text = arguments.get("seconds"))
    options.duration = parse_duration("--seconds", *text);
  if (const auto text = arguments.get("trial")) options.trial = parse_duration("--trial", *text);
  const std::string grains = arguments.get("grains").value_or("");
  for (const auto grain : std::views::split(grains, ',')) {
    options.grains.push_back(parse_number("--grains", std::string_view(grain), 1));
  }
  return options;
}

// A profile that could not be saved to is refused before the measuring.
std::optional<std::filesystem::path> profile_to_save(const OptionValues& arguments) {
  if (arguments.has("no-save")) return std::nullopt;
  auto path = default_profile_path();
  if (!path)
    throw std::invalid_argument(
        "cannot locate the profile: set XDG_CONFIG_HOME or HOME, or specify --no-save");
  load_profile(*path);
  return path;
}

int run_tune(const OptionValues& arguments) {
  const Job job = job_to_tune(arguments);
  const RunOptions run = read_run_settings(arguments).run;
  TuneOptions options = read_tune_options(arguments, run);
  const auto plot = arguments.get_nonempty("svg");
  const auto profile = profile_to_save(arguments);
  const auto allowance = allow_threads(options.threads);
  const Interrupt interrupt;
  options.stop = interrupt.token();
  if (can_show_status() && !arguments.has(kQuiet.name)) show_status("measuring...");

  const Tuning tuning = tune(job, options);
  write_result(arguments.has(kJson.name) ? to_json(tuning) + '\n' : to_text(tuning));
  for (const DeviceSample& device : tuning.devices) {
    if (!device.error.empty()) write_message("warning: " + device.error);
  }
  if (interrupt.exit_code() != 0) {
    write_message("interrupted; nothing is saved");
    return interrupt.exit_code();
  }
  if (profile) {
    save_to_profile(*profile, {ProfileKey::of(job.hash, run), tuning.recommended});
    if (!arguments.has(kQuiet.name)) write_message("saved in " + profile->string());
  }
  if (plot) write_svg(tuning, *plot);
  return kSuccess;
}

}  // namespace

Command tune_command() {
  return {"tune",
          "Measure each grain size, and save the best in a profile that later runs use",
          get_template_options().front(),
          {{"Sweep",
            {{"seconds", "DURATION", "Measure for about this long (default 4)"},
             {"trial", "DURATION", "The length of each trial search (default 0.02)"},
             {"grains", "N,N,...", "The grains to try (default: powers of 4)"},
             {"svg", "FILE", "Also plot the results in FILE, with gnuplot"},
             {"no-save", "", "Leave the profile unchanged"}}},
           get_job_option_group({"hash", "hex", "encoding", "alphabet", "width"}),
           get_run_option_group({"threads", "device", "backend"})},
          run_tune};
}

}  // namespace minsalt::cli
