#include "minsalt/job_options.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "job/hash_names.hpp"
#include "job/pattern.hpp"
#include "job/stages.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/pattern_file.hpp"

namespace minsalt {
namespace {

using Names = std::span<const std::string_view>;

// Each list is in the order of its enumerators.
constexpr std::array<std::string_view, 8> kEncodingNames{"dec",  "hex",  "HEX",  "le32",
                                                         "be32", "le64", "be64", "be256"};
constexpr std::array<std::string_view, 2> kOrderNames{"big", "little"};
constexpr std::array<std::string_view, 2> kScoreNames{"lowest", "zero-bytes"};

// An option's value, read in one of the forms that options take.
struct Value {
  std::string_view name;
  std::string_view text;

  std::uint64_t number(std::uint64_t least = 0, std::uint64_t most = UINT64_MAX) const {
    return parse_number(name, text, least, most);
  }

  unsigned small(unsigned least, unsigned most) const {
    return static_cast<unsigned>(number(least, most));
  }

  // An empty field means "not set", so an unset shell variable would drop a condition unseen.
  std::string filled() const {
    if (text.empty()) throw_invalid_value(name, text, "the value is empty");
    return std::string(text);
  }

  template <class Choice>
  Choice one_of(Names names) const {
    return static_cast<Choice>(parse_choice(name, text, names));
  }

  bool flag() const { return parse_flag(name, text); }
};

struct Field {
  Option option;
  void (*set)(Job&, Value);
};

std::string format_hash_help() {
  const std::vector<Hash> hashes = detail::get_hashes();
  std::string help;
  for (const Hash hash : hashes) {
    if (!help.empty()) help += hash == hashes.back() ? " or " : ", ";
    help.append(name(hash)).append(hash == Job{}.hash ? " (default)" : "");
  }
  return help;
}

// clang-format off
std::span<const Field> get_fields() {
  static const std::string kHashHelp = format_hash_help();
  static const auto kFields = std::to_array<Field>({
    {{"hash", "NAME", kHashHelp},
     [](Job& job, Value v) { job.hash = detail::parse_hash(v.name, v.text); }},
    {{"then", "HASH:TEMPLATE", "Hash again: hex around {digest}, or {digest:N} for its last N bytes; may be repeated", false, true},
     [](Job& job, Value v) { job.stages.push_back(detail::parse_stage_option(v.text)); }},
    {{"hex", "", "The text around {salt} is hex bytes"},
     [](Job& job, Value v) { job.hex = v.flag(); }},
    {{"encoding", "NAME", "The salt as text: dec (default), hex, HEX; or binary: le32, be32, le64, be64, be256"},
     [](Job& job, Value v) { job.encoding = v.one_of<Encoding>(kEncodingNames); }},
    {{"alphabet", "CHARS", "The salt as text with these digits, lowest first"},
     [](Job& job, Value v) { job.alphabet = v.filled(); }},
    {{"width", "N", "Pad the salt on the left to at least N digits"},
     [](Job& job, Value v) { job.width = v.small(0, kMaxWidth); }},
    {{"prefix", "HEX", "The digest starts with these hex digits"},
     [](Job& job, Value v) { job.prefix = v.filled(); }},
    {{"suffix", "HEX", "The digest ends with these hex digits"},
     [](Job& job, Value v) { job.suffix = v.filled(); }},
    {{"zero-bits", "N", "The digest starts with N zero bits"},
     [](Job& job, Value v) { job.zero_bits = v.small(0, 8 * Digest::kMaxSize); }},
    {{"mask", "MASK=VALUE", "digest & MASK == VALUE, both hex and as long as the digest"},
     [](Job& job, Value v) { job.mask = v.filled(); }},
    {{"below", "HEX", "digest <= HEX, which is as long as the digest"},
     [](Job& job, Value v) { job.below = v.filled(); }},
    {{"pattern", "PATTERN", "The digest matches this: hex digits, X . or ? for any digit, * for any run; repeated, any one", false, true},
     [](Job& job, Value v) { job.patterns.push_back(v.filled()); }},
    {{"pattern-file", "FILE", "Add a pattern from each line of FILE"},
     [](Job& job, Value v) { job.patterns.append_range(parse_pattern_file(v.name, v.text)); }},
    {{"contains", "HEX", "Add the pattern *HEX*; may be repeated", false, true},
     [](Job& job, Value v) { job.patterns.push_back(detail::make_contains_pattern(v.name, v.text)); }},
    {{"case-sensitive", "", "Letters must have this exact case in the EIP-55 checksummed address"},
     [](Job& job, Value v) { job.case_sensitive = v.flag(); }},
    {{"zero-bytes", "N", "At least N bytes of the digest are zero, anywhere"},
     [](Job& job, Value v) { job.zero_bytes = v.small(0, Digest::kMaxSize); }},
    {{"digest-order", "ORDER", "big (default), or little: reverse the digest's bytes first"},
     [](Job& job, Value v) { job.digest_order = v.one_of<DigestOrder>(kOrderNames); }},
    {{"digest-bytes", "N", "Test and print only the last N bytes of the digest"},
     [](Job& job, Value v) { job.digest_bytes = v.small(1, Digest::kMaxSize); }},
    {{"from", "N", "The first salt (default 0)"},
     [](Job& job, Value v) { job.from = v.number(); }},
    {{"to", "N", "The last salt (default: the largest that the encoding holds)"},
     [](Job& job, Value v) { job.to = v.number(); }},
    {{"count", "N", "Find the N least salts"},
     [](Job& job, Value v) { job.count = v.number(1, kMaxCount); }},
    {{"best", "", "Find the salt with the best score in the range"},
     [](Job& job, Value v) { job.best = v.flag(); }},
    {{"score", "NAME", "The objective of --best: the lowest digest (lowest, default) or the most zero-bytes"},
     [](Job& job, Value v) { job.score = v.one_of<Score>(kScoreNames); }},
  });
  return kFields;
}
// clang-format on

}  // namespace

std::span<const Option> job_options() {
  static const std::vector<Option> kOptions(std::from_range,
                                            get_fields() | std::views::transform(&Field::option));
  return kOptions;
}

void set_job_option(Job& job, std::string_view name, std::string_view value) {
  for (const Field& field : get_fields()) {
    if (field.option.name != name) continue;
    field.set(job, {std::string("--").append(name), value});
    return;
  }
  throw std::invalid_argument("unknown job option " + quote(name));
}

std::span<const Option> get_template_options() {
  static constexpr auto kOptions = std::to_array<Option>({
      {"template", "TEXT", "The message, with {salt} once; {{ and }} are literal braces"},
      {"before", "TEXT", "In place of a template: the literal text before the salt"},
      {"after", "TEXT", "In place of a template: the literal text after the salt"},
  });
  return kOptions;
}

std::optional<std::string> get_inline_template(const OptionValues& values) {
  if (!values.has("before") && !values.has("after")) return values.get("template");
  if (values.has("template")) {
    throw std::invalid_argument("a template and --before or --after are mutually exclusive");
  }
  return make_template(values.get("before").value_or(""), values.get("after").value_or(""));
}

OptionGroup get_job_option_group(std::initializer_list<std::string_view> names) {
  return {"Job", select_options(job_options(), names)};
}

void apply_job_options(const OptionValues& values, Job& job,
                       std::initializer_list<std::string_view> names) {
  for (const auto& [name, value] : values.get_entries()) {
    if (names.size() != 0 && !std::ranges::contains(names, name)) continue;
    const auto option = std::ranges::find(job_options(), name, &Option::name);
    if (option == job_options().end()) continue;
    if (option->value != "FILE") {
      set_job_option(job, name, value);
      continue;
    }
    OptionValues file{{name, value}};
    file.file_reader = values.file_reader;
    set_job_option(job, name, *file.read_text(name, kMaxJobFileBytes));
  }
}

}  // namespace minsalt
