#include "batch/row_schema.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "minsalt/detail/option_defaults.hpp"
#include "minsalt/job_options.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

constexpr auto kResultKeys =
    std::to_array<std::string_view>({"id", "job", "status", "hits", "next", "hashes", "seconds",
                                     "backend", "devices", "error", "line", "format"});

// `format` is null for `search`, whose rows do not take its template file.
const Option* find_row_option(const Format* format, std::string_view spelling) {
  if (format != nullptr) return find_option(*format, spelling);
  // Most files use the exact names, which compare faster.
  for (const std::span<const Option> options : {get_template_options(), job_options()}) {
    const auto exact = std::ranges::find(options, spelling, &Option::name);
    if (exact != options.end()) return &*exact;
  }
  const Option* option = find_option(get_template_options(), spelling);
  return option != nullptr ? option : find_option(job_options(), spelling);
}

void require_row_option(const Format* format, std::string_view name) {
  if (find_row_option(format, name) != nullptr) return;
  throw std::invalid_argument(std::format("--{} is not an option of {} rows", name,
                                          format != nullptr ? format->name : "search"));
}

}  // namespace

std::string Field::get_name() const {
  if (option == nullptr) return "column " + quote(column_name);
  const bool has_dashes = option != &kIdOption && option->name != "template";
  return (has_dashes ? "--" : "") + std::string(option->name);
}

bool is_verbatim(const Option& option) { return option.value == "TEXT" || option.value == "CHARS"; }

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlank), text.size()));
  return text.substr(0, text.find_last_not_of(kBlank) + 1);
}

RowSchema::RowSchema(Job defaults, BatchReaderOptions options)
    : defaults_(std::move(defaults)),
      options_(std::move(options)),
      default_format_(select_row_format(options_.format)) {
  if (default_format_ != nullptr) check_default_options();
  for (const std::string& name : options_.pass_through) {
    std::string normalized = normalize_option_name(trim(name));
    if (normalized.empty()) throw_invalid_value("--pass-through", name, "the name is empty");
    if (std::ranges::contains(kResultKeys, normalized)) {
      throw_invalid_value("--pass-through", name, "the result has its own key of that name");
    }
    if (std::ranges::contains(normalized_names_, normalized)) {
      throw_invalid_value("--pass-through", name, "the name is specified twice");
    }
    normalized_names_.push_back(std::move(normalized));
  }
  if (std::filesystem::path& directory = options_.input_directory; !directory.empty()) {
    std::error_code error;
    if (!std::filesystem::is_directory(directory, error)) {
      throw_invalid_value("--input-dir", directory.native(), "not a directory");
    }
    directory = std::filesystem::canonical(directory);
  }
}

void RowSchema::check_default_options() const {
  for (const auto& [name, value] : options_.defaults.get_entries()) {
    // The template file of `search` may be a default, though not a row's value.
    if (default_format_ == nullptr && name.starts_with("template-")) continue;
    require_row_option(default_format_, name);
  }
}

Field RowSchema::find_field(std::string_view spelling, bool any_format) const {
  spelling = trim(spelling);
  Field field;
  for (std::size_t index = 0; index < normalized_names_.size(); ++index) {
    if (Option{normalized_names_[index]}.matches(spelling))
      field.column_name = options_.pass_through[index];
  }
  field.option =
      kIdOption.matches(spelling) ? &kIdOption : find_row_option(default_format_, spelling);
  if (field.option != nullptr || options_.formats.empty()) return field;
  if (kFormatOption.matches(spelling)) field.option = &kFormatOption;
  for (const Format& format : options_.formats) {
    if (any_format && field.option == nullptr) field.option = find_option(format, spelling);
  }
  return field;
}

std::string RowSchema::format_unknown_field(std::string_view kind, std::string_view spelling) {
  return std::format(
      "unknown {0} {1}: expected id, format or an option of the row's format; to copy the {0} to "
      "the results, specify --pass-through {1}",
      kind, quote(trim(spelling)));
}

void RowSchema::prepare_row(BatchRow& row, OptionValues values) const {
  const auto format_name = values.get(kFormatOption.name);
  const Format* format = format_name ? select_row_format(*format_name) : default_format_;
  values.erase(kFormatOption.name);
  std::vector<std::string> foreign_names;
  bool has_paths = false;
  for (const auto& [name, value] : values.get_entries()) {
    const Option* option = find_row_option(format, name);
    if (option == nullptr) foreign_names.push_back(name);
    has_paths = has_paths || (option != nullptr && option->value == "FILE");
  }
  for (const std::string& name : foreign_names) {
    // A pass-through column may have the name of another format's option.
    if (!std::ranges::contains(normalized_names_, name)) require_row_option(format, name);
    values.erase(name);
  }
  if (has_paths) values = resolve_row_paths(format, values);
  values.file_reader = [this](const std::string& path, std::size_t max_bytes) {
    return read_row_file(path, max_bytes);
  };
  if (format == nullptr) {
    row.job = make_search_job(std::move(values));
    return;
  }
  add_defaults(*format, values);
  PreparedJob prepared = prepare_job(*format, values);
  if (options_.requires_reproducible_jobs) require_reproducible_job(prepared, "--output");
  for (const std::string& warning : prepared.warnings) {
    if (!options_.on_warning || std::exchange(last_warning_, warning) == warning) continue;
    options_.on_warning(std::format("line {}: {}", row.line, warning));
  }
  row.columns.insert(row.columns.begin(), {"format", std::string(format->name)});
  for (const auto& [name, value] : prepared.output.result_fields) {
    if (!std::ranges::contains(row.columns, name, &RowColumn::name))
      row.columns.push_back({name, value});
  }
  row.job = std::move(prepared.job);
  row.output = std::make_shared<const FormatOutput>(std::move(prepared.output));
}

const Format* RowSchema::select_row_format(std::string_view name) const {
  if (is_keyword(name, "search")) return nullptr;
  const Format& format = select_format(options_.formats, name);
  if (format.uses_working_directory) {
    throw_invalid_value("--format", name, "a batch cannot use a format that modifies files");
  }
  return &format;
}

Job RowSchema::make_search_job(OptionValues values) const {
  Job job = defaults_;
  if (overrides_default(values, "then")) job.stages.clear();
  if (overrides_default(values, "pattern")) job.patterns.clear();
  apply_job_options(values, job);
  if (values.has("before") != values.has("after")) {
    const char* other_name = values.has("before") ? "after" : "before";
    values.append(other_name, options_.defaults.get(other_name).value_or(""));
  }
  if (auto message = get_inline_template(values)) job.message = std::move(*message);
  if (job.message.empty()) {
    throw std::invalid_argument("missing template: the row has no template, before or after");
  }
  return job;
}

void RowSchema::add_defaults(const Format& format, OptionValues& values) const {
  std::vector<OptionValues::Entry> entries;
  for (const auto& [name, value] : options_.defaults.get_entries()) {
    if (find_option(format, name) != nullptr && !overrides_default(values, name)) {
      entries.emplace_back(name, value);
    }
  }
  for (auto& [name, value] : entries) values.append(std::move(name), std::move(value));
}

// A row's path may be spelt like a default's, which is relative to another directory.
OptionValues RowSchema::resolve_row_paths(const Format* format, const OptionValues& values) const {
  OptionValues resolved;
  for (const auto& [name, value] : values.get_entries()) {
    const bool is_path = find_row_option(format, name)->value == "FILE";
    resolved.append(name, is_path ? resolve_row_path(value) : value);
  }
  return resolved;
}

// A batch file may come from another party, and an error may quote the file that a row names.
std::string RowSchema::resolve_row_path(const std::string& path) const {
  const std::filesystem::path& directory = options_.input_directory;
  const auto throw_refusal = [&](std::string_view cause) {
    throw std::invalid_argument(std::format("cannot read {}: {}", quote(path), cause));
  };
  if (directory.empty()) throw_refusal("a row may name a file only with --input-dir");
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::canonical(directory / path, error);
  // One message for every cause, so that it tells nothing about files outside the directory.
  if (error || path.contains('\0') ||
      std::ranges::mismatch(directory, resolved).in1 != directory.end() ||
      !std::filesystem::is_regular_file(resolved, error)) {
    throw_refusal("no such regular file in or below --input-dir");
  }
  return resolved;
}

std::string RowSchema::read_row_file(const std::string& path, std::size_t max_bytes) const {
  for (const auto& [name, value] : options_.defaults.get_entries()) {
    if (value != path) continue;
    const Option* option = find_field(name, true).option;
    if (option != nullptr && option->value == "FILE")
      return *options_.defaults.read_bytes(name, max_bytes);
  }
  return read_file(resolve_row_path(path), max_bytes);
}

}  // namespace minsalt::detail
