#include "run_search.hpp"

#include <csignal>
#include <format>
#include <utility>

#include "hit_printer.hpp"
#include "interrupt.hpp"
#include "progress.hpp"
#include "resume_hint.hpp"
#include "run_arguments.hpp"
#include "terminal.hpp"
#include "user_profile.hpp"

namespace minsalt::cli {
namespace {

Launcher launch = [](const PreparedJob& prepared, const RunSettings& settings) {
  return settings.checkpoint
             ? search_with_checkpoint(prepared.job, *settings.checkpoint, settings.run)
             : search(prepared.job, settings.run);
};

// Unless stderr is a terminal, a search shorter than this writes no improvement of --best to it.
constexpr double kMinLoggedSeconds = 5;

// The first report is the first that knows the rate, so the warning comes with it.
auto make_progress_callback(const ValidJob& job, const FormatOutput& output) {
  return [job, &output, live = can_show_status(), first = true,
          best = std::optional<Hit>()](const Progress& progress) mutable {
    if (has_stable_rate(progress) && std::exchange(first, false)) {
      const auto warning = check_feasibility(job, progress);
      if (warning) write_message("warning: " + *warning);
    }
    if (!live && progress.seconds < kMinLoggedSeconds) return;
    if (job.best() && !progress.hits.empty() && best != progress.hits[0]) {
      best = progress.hits[0];
      write_message(format_improvement(progress, format_hit_line(output, job, *best)));
    }
    if (live) show_status(format_progress(job, progress));
  };
}

// Without a checkpoint, a search whose output was truncated resumes after the last hit delivered.
std::string describe_stop(const PreparedJob& prepared, const SearchResult& result,
                          const HitPrinter& printer, bool has_checkpoint) {
  const std::uint64_t hit_count = printer.get_delivered_count();
  if (!printer.is_truncated()) {
    if (!has_checkpoint) {
      return format_resume_hint(prepared, *result.next, hit_count, printer.get_last_hit());
    }
    return std::format("all salts below {} are checked and saved; run the same command to resume",
                       *result.next);
  }
  if (has_checkpoint) return "the checkpoint is saved; run the same command to print every hit";
  if (hit_count == 0) return "the result was not printed; run the same command again";
  return format_resume_hint(prepared, printer.get_last_hit()->salt + 1, hit_count,
                            printer.get_last_hit());
}

std::string describe_exhaustion(const Job& job, std::uint64_t hit_count) {
  if (hit_count == 0) return "no salt in the range meets the condition";
  return std::format("the range has only {} hit(s) of --count {}", hit_count, job.count);
}

int get_stop_exit_code(const Interrupt& interrupt, const RunOptions& options) {
  if (interrupt.exit_code() != 0) return interrupt.exit_code();
  if (options.deadline && std::chrono::steady_clock::now() >= *options.deadline) return kTimedOut;
  // Another process of the search received a signal.
  return 128 + SIGTERM;
}

}  // namespace

void set_launcher(Launcher launcher) { launch = std::move(launcher); }

int run_search(const OptionValues& arguments, const PreparedJob& prepared) {
  const Job& job = prepared.job;
  const ValidJob valid_job(job);
  const bool json = arguments.has(kJson.name);
  const bool quiet = arguments.has(kQuiet.name);

  RunSettings settings = read_run_settings(arguments);
  RunOptions& options = settings.run;
  if (settings.checkpoint) require_reproducible_job(prepared, "--checkpoint");
  if (!arguments.has("grain")) options.grain = user_profile(arguments).grain_for(job.hash, options);
  const auto thread_limit = allow_threads(options.threads);
  Interrupt interrupt;
  HitPrinter printer(prepared.output, valid_job, json);
  options.stop = interrupt.token();
  options.keep_hits = static_cast<bool>(prepared.apply_result);
  if (!options.keep_hits) {
    options.on_hits = [&](std::span<const Hit> hits) {
      printer.print_hits(hits);
      if (printer.is_truncated()) interrupt.request_stop();
    };
  }
  if (!quiet) {
    options.on_progress = make_progress_callback(valid_job, prepared.output);
    options.on_warning = [](std::string_view text) {
      write_message(std::format("warning: {}", text));
    };
    for (const std::string& warning : prepared.warnings) options.on_warning(warning);
  }

  std::optional<SearchResult> result;
  std::exception_ptr run_error;
  try {
    result = launch(prepared, settings);
  } catch (const RunError<SearchResult>& error) {
    result = error.get_result();
    run_error = std::current_exception();
  } catch (const std::exception& error) {
    printer.finish_with_error(error.what());
    throw;
  }
  if (!result) return kSuccess;
  show_status("");
  JsonFields fields = prepared.output.result_fields;
  if (prepared.apply_result) {
    prepared.apply_result(*result);
    printer.print_hits(result->hits);
  }
  if (options.grain != 0) fields.emplace_back("grain", std::to_string(options.grain));
  printer.finish(*result, fields);
  if (run_error) {
    if (result->status == Status::stopped) {
      write_message("stopped: " + describe_stop(prepared, *result, printer, false));
    }
    std::rethrow_exception(run_error);
  }
  if (printer.get_write_error() && interrupt.exit_code() == 0) {
    std::rethrow_exception(printer.get_write_error());
  }

  if (result->status == Status::stopped || printer.is_truncated()) {
    const int exit_code = get_stop_exit_code(interrupt, options);
    write_message((exit_code == kTimedOut ? "timed out: " : "interrupted: ") +
                  describe_stop(prepared, *result, printer, settings.checkpoint.has_value()));
    return exit_code;
  }
  if (result->status == Status::found) return kSuccess;
  if (!quiet && !json) write_message(describe_exhaustion(job, printer.get_delivered_count()));
  return kNoResult;
}

}  // namespace minsalt::cli
