// A job's fields by their option names.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "minsalt/job.hpp"
#include "minsalt/options.hpp"

namespace [[gnu::visibility("default")]] minsalt {

/// The limit for the file of a job option.
inline constexpr std::size_t kMaxJobFileBytes = std::size_t{32} << 20;

/// Every option but the template.
std::span<const Option> job_options();

/// `template`, and its alternative: `before` and `after`, the literal text around the salt.
std::span<const Option> get_template_options();

/// The template that those options specify, if any. Throws std::invalid_argument for both forms.
std::optional<std::string> get_inline_template(const OptionValues& values);

/// The job options with these `names`, or all of them, for a format's declaration.
OptionGroup get_job_option_group(std::initializer_list<std::string_view> names = {});

/// Sets the field that `name` stands for, or appends to it if the option is repeatable. The `value`
/// of a FILE option is that file's text. Throws std::invalid_argument for an unknown name or a
/// value of the wrong form. Whether the fields agree with each other is ValidJob's concern.
void set_job_option(Job& job, std::string_view name, std::string_view value);

/// Calls set_job_option() for each job option in `values`, or for those with these `names`, and
/// reads the files of FILE options.
void apply_job_options(const OptionValues& values, Job& job,
                       std::initializer_list<std::string_view> names = {});

}  // namespace minsalt
