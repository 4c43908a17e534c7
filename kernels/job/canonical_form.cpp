#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "job/parsed_job.hpp"
#include "job/pattern_set.hpp"
#include "minsalt/valid_job.hpp"

namespace minsalt {

// The structured bindings name every field of ParsedJob and of its parts, so a new field fails to
// compile here until it is serialized or marked as unused. Append it only when it differs from its
// default, which keeps the fingerprints in stored files valid.
std::string ValidJob::get_canonical_form() const {
  [[maybe_unused]] const auto& [hash, message, stages, encoder, view, condition,
                                derived_has_condition, range, count, best, score, filter,
                                estimate_only_pass_rate, filter_name, derived_reference] = *parsed_;
  const auto& [before, after] = message;
  [[maybe_unused]] const auto& [digits, width, lowest_first, derived_largest] = encoder;
  [[maybe_unused]] const auto& [derived_hash_size, size_of_mask, reversed] = view;
  [[maybe_unused]] const auto& [pattern, at_most, min_zero_bytes, cased_glob, patterns,
                                derived_required_bits, derived_optimum, derived_probability] =
      condition;
  const auto& [mask, value] = pattern;
  const auto& [from, to] = range;

  // Stored fingerprints have the letter case of prefix and suffix as a named filter.
  const bool has_case = !cased_glob.empty();
  const std::string first_filter_name = has_case ? "checksum case " + cased_glob : filter_name;

  std::string form;
  for (const std::uint64_t number : std::initializer_list<std::uint64_t>{
           width, lowest_first, reversed, from, to, count, best, filter || has_case}) {
    form.append(std::to_string(number)) += ',';
  }
  // Each text follows its length, so that no two jobs give the same bytes.
  const auto append_texts = [&](std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts)
      form.append(std::to_string(text.size())).append(":").append(text);
  };
  // Stored fingerprints name SHA-256 of a whole SHA-256 digest as one hash.
  const bool is_sha256d = hash == Hash::sha256 && !stages.empty() &&
                          stages[0].hash == Hash::sha256 && stages[0].slice_size == 32 &&
                          stages[0].message.before.empty() && stages[0].message.after.empty();
  append_texts({name(is_sha256d ? Hash::sha256d : hash), before, after, digits, mask.bytes(),
                value.bytes(), at_most ? at_most->bytes() : "", first_filter_name});
  for (const detail::ParsedStage& stage : std::span(stages).subspan(is_sha256d ? 1 : 0)) {
    [[maybe_unused]] const auto& [stage_hash, stage_message, slice_size, derived] = stage;
    append_texts({"then", name(stage_hash), stage_message.before, std::to_string(slice_size),
                  stage_message.after});
  }
  if (has_case && filter) append_texts({"filter", filter_name});
  if (min_zero_bytes != 0) append_texts({"zero-bytes", std::to_string(min_zero_bytes)});
  if (score != Score::lowest) append_texts({"score", std::to_string(static_cast<int>(score))});
  if (patterns) {
    // Their order changes no hit.
    std::vector<std::string_view> globs;
    for (const detail::Pattern& entry : patterns->get_patterns()) globs.emplace_back(entry.glob);
    std::ranges::sort(globs);
    append_texts({patterns->is_case_sensitive() ? "cased patterns" : "patterns"});
    for (const std::string_view glob : globs) append_texts({glob});
  }
  return form;
}

}  // namespace minsalt
