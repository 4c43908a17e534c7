// The interface of a format: from named values to a job, and from a hit to its output.
// <minsalt/formats.hpp> lists the formats.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/options.hpp"
#include "minsalt/result_json.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// How a format presents its results. Each member may be empty. The functions own what they use,
/// take the validated PreparedJob::job, and may be called from any thread.
struct FormatOutput {
  /// A hit's line of text output, without a line end. By default SALT<TAB>DIGEST.
  std::function<std::string(const ValidJob&, const Hit&)> format_hit_line{};
  /// A hit's JSON members after `salt` and `digest`. By default get_salt_fields().
  std::function<JsonFields(const ValidJob&, const Hit&)> get_hit_fields{};
  /// JSON members of the whole result.
  JsonFields result_fields{};
};

/// What a format makes of its values.
struct PreparedJob {
  Job job{};
  FormatOutput output{};
  /// About input that is valid but probably a mistake; each is one line, without "warning: ".
  std::vector<std::string> warnings{};
  /// The values that were taken from the clock or at random, by option name. The same job results
  /// only if they are given, so a checkpoint or a batch's output file is refused.
  JsonFields generated_values{};
  /// Applies the result before it is reported, as `git` moves the branch. Usually empty. It
  /// needs the hits, so RunOptions::keep_hits must be on.
  std::function<void(const SearchResult&)> apply_result{};
};

/// A format, which is also a command of the command line.
struct Format {
  std::string_view name;
  std::string_view summary;
  /// The option that the command line takes without its name.
  std::optional<Option> operand{};
  /// Every other option, including the job options that it accepts, but no run option.
  std::vector<OptionGroup> groups{};
  /// Called by prepare_job(), so required options are present.
  PreparedJob (*prepare)(const OptionValues& values) = nullptr;
  /// Whether it reads or changes the working directory. A batch row may not name such a format.
  bool uses_working_directory = false;
};

/// The one of `formats` with this name. Throws std::invalid_argument, with their names, otherwise.
const Format& select_format(std::span<const Format> formats, std::string_view name);

/// The operand or option of `format` that matches `spelling`, or null.
const Option* find_option(const Format& format, std::string_view spelling);

/// Throws std::invalid_argument for a missing or invalid value, and std::system_error for a file
/// that cannot be read. `values` may hold run options too. Any thread may call it.
PreparedJob prepare_job(const Format& format, const OptionValues& values);

/// The members of `output`, or their defaults, followed by get_condition_fields().
std::string format_hit_line(const FormatOutput& output, const ValidJob& job, const Hit& hit);
JsonFields get_hit_fields(const FormatOutput& output, const ValidJob& job, const Hit& hit);

/// Throws std::invalid_argument if `prepared` has generated values. `option` is the one that stores
/// the search, such as "--checkpoint".
void require_reproducible_job(const PreparedJob& prepared, std::string_view option);

}  // namespace minsalt
