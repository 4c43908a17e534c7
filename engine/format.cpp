#include "minsalt/format.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "minsalt/parse.hpp"

namespace minsalt {

const Format& select_format(std::span<const Format> formats, std::string_view name) {
  const auto format = std::ranges::find(formats, name, &Format::name);
  if (format != formats.end()) return *format;
  std::vector<std::string_view> names;
  for (const Format& candidate : formats) names.push_back(candidate.name);
  return formats[parse_choice("--format", name, names)];
}

const Option* find_option(const Format& format, std::string_view spelling) {
  if (format.operand && format.operand->matches(spelling)) return &*format.operand;
  return find_option(format.groups, spelling);
}

PreparedJob prepare_job(const Format& format, const OptionValues& values) {
  if (format.operand && format.operand->required && !values.has(format.operand->name)) {
    throw std::invalid_argument(std::format("missing {}", format.operand->name));
  }
  values.check_required(format.groups);
  return format.prepare(values);
}

std::string format_hit_line(const FormatOutput& output, const ValidJob& job, const Hit& hit) {
  std::string line = output.format_hit_line ? output.format_hit_line(job, hit)
                                            : std::to_string(hit.salt) + '\t' + hit.digest.hex();
  for (const auto& [key, value] : get_condition_fields(job, hit)) line += '\t' + value;
  return line;
}

JsonFields get_hit_fields(const FormatOutput& output, const ValidJob& job, const Hit& hit) {
  JsonFields fields =
      output.get_hit_fields ? output.get_hit_fields(job, hit) : get_salt_fields(job, hit);
  fields.append_range(get_condition_fields(job, hit));
  return fields;
}

void require_reproducible_job(const PreparedJob& prepared, std::string_view option) {
  std::string names;
  for (const auto& [name, value] : prepared.generated_values) {
    names += (names.empty() ? "--" : " and --") + name;
  }
  if (names.empty()) return;
  throw std::invalid_argument(
      std::format("{} requires {}, since each run would otherwise be another job", option, names));
}

}  // namespace minsalt
