#include "minsalt/batch.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "commands/commands.hpp"
#include "interrupt.hpp"
#include "minsalt/batch_reader.hpp"
#include "minsalt/formats.hpp"
#include "minsalt/job_options.hpp"
#include "progress.hpp"
#include "run_arguments.hpp"
#include "stream_input.hpp"
#include "terminal.hpp"
#include "user_profile.hpp"

namespace minsalt::cli {
namespace {

// Reads with a timeout, since the batch may halt while the input is idle.
void read_rows(StreamInput& input, BatchReader& reader, const Batch& batch) {
  while (!batch.halted()) {
    const auto bytes = input.read(std::chrono::milliseconds(50));
    if (!bytes) continue;
    if (bytes->empty()) {
      reader.finish();
      return;
    }
    reader.feed(*bytes);
  }
}

// Every option of every format that a row may name, once each and without its short flags.
OptionGroup get_row_option_group() {
  OptionGroup group{"Defaults for each row whose format has the option"};
  for (const Format& format : get_formats()) {
    if (format.uses_working_directory) continue;
    for (const OptionGroup& format_group : format.groups) {
      for (const Option& option : format_group.options) {
        const auto same = std::ranges::find(group.options, option.name, &Option::name);
        if (same == group.options.end()) {
          group.options.push_back(
              {option.name, option.value, option.help, false, option.repeatable});
        } else if (same->help != option.help &&
                   find_option(job_options(), option.name) == nullptr) {
          same->help = "Depends on the row's format: see `minsalt help FORMAT`";
        }
      }
    }
  }
  return group;
}

// Each file is read once, since it may be standard input.
OptionValues read_row_defaults(const OptionValues& arguments) {
  OptionValues defaults;
  const OptionGroup group = get_row_option_group();
  for (const auto& [name, value] : arguments.get_entries()) {
    if (find_option(group.options, name) != nullptr) defaults.append(name, value);
  }
  defaults.file_reader = [files = std::make_shared<std::map<std::string, std::string>>(),
                          read = arguments.file_reader](const std::string& path,
                                                        std::size_t max_bytes) {
    if (!files->contains(path)) files->emplace(path, read(path, max_bytes));
    return files->at(path);
  };
  return defaults;
}

BatchReaderOptions read_reader_options(const OptionValues& arguments) {
  BatchReaderOptions options{.formats = get_formats(),
                             .format = arguments.get("format").value_or("search"),
                             .defaults = read_row_defaults(arguments),
                             .input_directory = arguments.get_nonempty("input-dir").value_or("")};
  for (const std::string& names : arguments.get_all("pass-through")) {
    if (names.empty()) options.pass_through.emplace_back();
    for (const auto name : std::views::split(names, ',')) {
      options.pass_through.emplace_back(std::string_view(name));
    }
  }
  return options;
}

// Removes from `names` each option of the format of `row`. A bad row's format is not known, so
// any of them may have been meant for it.
void erase_used_options(std::set<std::string>& names, const BatchRow& row) {
  if (!row.job) names.clear();
  if (names.empty()) return;
  const auto column = std::ranges::find(row.columns, "format", &RowColumn::name);
  const Format& format = get_format(column == row.columns.end() ? "search" : column->value);
  std::erase_if(names,
                [&](const std::string& name) { return find_option(format, name) != nullptr; });
}

// Returns how many whole lines stdout has accepted, which after a signal may be fewer than all.
std::uint64_t print_results(std::span<const BatchResult> results) {
  std::uint64_t line_count = 0;
  write_json_lines(results, [&](std::string_view text) {
    const std::string_view written = text.substr(0, write_result(text));
    line_count += static_cast<std::uint64_t>(std::ranges::count(written, '\n'));
    return written.size() == text.size();
  });
  return line_count;
}

// A row's first report is the first that has its rate, so the warning comes with it.
auto make_progress_display() {
  return [is_terminal = can_show_status(),
          checked_index = std::optional<std::uint64_t>()](const BatchProgress& progress) mutable {
    const RowProgress* row = progress.current_row;
    if (row != nullptr && has_stable_rate(row->search) &&
        std::exchange(checked_index, row->index) != row->index) {
      if (const auto warning = check_feasibility(row->job, row->search)) {
        write_message("warning: " + format_row_name(*row) + ": " + *warning);
      }
    }
    if (is_terminal) show_status(format_batch_progress(progress));
  };
}

BatchOptions read_batch_options(const OptionValues& arguments, std::stop_token stop) {
  BatchOptions options =
      parse_batch_options(arguments, {.stop = std::move(stop), .devices = "auto"});
  if (!arguments.has("grain")) options.profile = user_profile(arguments);
  if (options.output == "-") options.output.clear();
  if (!arguments.has(kQuiet.name)) {
    options.on_progress = make_progress_display();
    options.on_warning = [](std::string_view text) {
      write_message(std::format("warning: {}", text));
    };
  }
  return options;
}

int run_batch(const OptionValues& arguments) {
  BatchReaderOptions reader_options = read_reader_options(arguments);
  Job defaults{.message = read_template(reader_options.defaults).value_or("")};
  apply_job_options(reader_options.defaults, defaults);
  StreamInput input(*arguments.get("file"));
  const Interrupt interrupt;
  BatchOptions options = read_batch_options(arguments, interrupt.token());
  std::uint64_t printed_row_count = 0;
  if (options.output.empty()) {
    options.on_results = [&](auto results) { printed_row_count += print_results(results); };
  }
  const auto allowance = allow_threads(options.threads);
  reader_options.requires_reproducible_jobs = !options.output.empty();
  reader_options.on_warning = options.on_warning;
  // The reader checks its options before the batch creates the output file.
  Batch* destination = nullptr;
  std::set<std::string> unused_defaults(std::from_range,
                                        std::views::keys(reader_options.defaults.get_entries()));
  const auto push_row = [&](BatchRow row) {
    erase_used_options(unused_defaults, row);
    destination->push(std::move(row));
  };
  BatchReader reader(push_row, std::move(defaults), std::move(reader_options));
  Batch batch(options);
  destination = &batch;
  try {
    read_rows(input, reader, batch);
  } catch (...) {
    batch.wait();
    throw;
  }
  const BatchSummary summary = batch.finish();
  show_status("");
  if (options.on_warning && summary.complete && summary.rows() != 0) {
    for (const std::string& name : unused_defaults) {
      options.on_warning(std::format("--{} was ignored: no row's format has that option", name));
    }
  }

  const std::string rows =
      std::to_string(options.output.empty() ? printed_row_count : summary.rows()) + " rows";
  // Only a result's whole line has its position, its hits and its job.
  std::string resume_hint =
      options.output.empty()
          ? "; to resume, save this output to a file and run again with --output on that file"
          : "; run the same command to resume";
  if (options.order == ResultOrder::completion) resume_hint += ", without --order";
  if (!summary.complete) {
    write_message("interrupted after " + rows + resume_hint);
    return interrupt.exit_code();
  }
  if (summary.bad != 0) {
    write_message(std::to_string(summary.bad) + " of " + rows +
                  R"( failed; see the results with "status":"error")");
    return kBadInput;
  }
  if (summary.stopped != 0) {
    write_message(std::to_string(summary.stopped) + " of " + rows + " timed out" + resume_hint);
    return kTimedOut;
  }
  return summary.exhausted != 0 ? kNoResult : kSuccess;
}

}  // namespace

Command batch_command() {
  OptionGroup run{"Run", select_options(get_batch_options())};
  run.options.insert(
      run.options.end(),
      {{kJson.name, "", "No effect, since a batch always prints JSON Lines"}, kQuiet});
  return {
      "batch",
      "Search many jobs, and print one JSON line for each",
      Option{"file", "FILE", "JSON Lines or CSV, with id, format and options; - is stdin", true},
      {{"Rows",
        {{"format", "NAME", "The format of rows that name none, such as create2 (default: search)"},
         {.name = "pass-through",
          .value = "NAME,...",
          .help = "Copy these keys or columns to each result; may be repeated",
          .repeatable = true},
         {"input-dir", "DIR", "Let rows name files in or below DIR, relative to it"}}},
       run,
       get_row_option_group()},
      run_batch};
}

}  // namespace minsalt::cli
