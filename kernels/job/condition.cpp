#include "job/condition.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <stdexcept>
#include <vector>

#include "job/match_probability.hpp"
#include "job/pattern_set.hpp"
#include "minsalt/detail/checksum_case.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/score.hpp"

namespace minsalt::detail {
namespace {

constexpr std::size_t kAddressBytes = 20;
// Up to this many patterns are evaluated at each offset of their first floating segment.
constexpr std::size_t kMaxEnumeratedPatternCount = 256;

void set_bit(Digest& digest, std::size_t index) {
  digest[index / 8] |= static_cast<std::uint8_t>(0x80U >> index % 8);
}

Digest zeros(std::size_t size) { return Digest(std::string(size, '\0')); }

Digest whole_digest(std::string_view parameter_name, std::string_view text, std::size_t size) {
  const std::size_t digits = hex_digits(parameter_name, text).size();
  if (digits != 2 * size) {
    throw_invalid_value(
        parameter_name, text,
        std::format("expected the digest's {} hex digits, not {}", 2 * size, digits));
  }
  return Digest(parse_hex(parameter_name, text));
}

BitPattern digits_at_end(std::string_view parameter_name, std::string_view text, std::size_t size,
                         bool front) {
  const std::string digits(hex_digits(parameter_name, text));
  if (digits.empty() || digits.size() > 2 * size) {
    throw_invalid_value(
        parameter_name, text,
        std::format("expected 1 to {} hex digits, not {}", 2 * size, digits.size()));
  }
  const auto padded = [&](const std::string& part) {
    const std::string padding(2 * size - part.size(), '0');
    return Digest(parse_hex(parameter_name, front ? part + padding : padding + part));
  };
  return {padded(std::string(digits.size(), 'f')), padded(digits)};
}

BitPattern leading_zeros(unsigned count, std::size_t size) {
  if (count > 8 * size) {
    throw std::invalid_argument(
        std::format("--zero-bits {} exceeds the digest's {} bits", count, 8 * size));
  }
  BitPattern pattern{zeros(size), zeros(size)};
  for (unsigned i = 0; i < count; ++i) set_bit(pattern.mask, i);
  return pattern;
}

BitPattern masked(std::string_view text, std::size_t size) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw_invalid_value("--mask", text, "expected MASK=VALUE");
  const BitPattern pattern{whole_digest("MASK of --mask", text.substr(0, equals), size),
                           whole_digest("VALUE of --mask", text.substr(equals + 1), size)};
  for (std::size_t i = 0; i < size; ++i) {
    if (pattern.value[i] & ~pattern.mask[i]) {
      throw_invalid_value("--mask", text, "VALUE has bits outside MASK, so no digest can match");
    }
  }
  return pattern;
}

bool agree(const BitPattern& a, const BitPattern& b) {
  for (std::size_t i = 0; i < a.mask.size(); ++i) {
    if ((a.value[i] ^ b.value[i]) & a.mask[i] & b.mask[i]) return false;
  }
  return true;
}

[[noreturn]] void contradiction(std::string_view one, std::string_view other) {
  throw std::invalid_argument(
      std::format("{} and {} contradict each other: no digest can meet both", one, other));
}

// Whether the digest meets all but the patterns and the letter case.
bool meets_numeric_terms(const Condition& condition, const Digest& digest) {
  for (std::size_t i = 0; i < digest.size(); ++i) {
    if ((digest[i] & condition.pattern.mask[i]) != condition.pattern.value[i]) return false;
  }
  return (!condition.at_most || digest <= *condition.at_most) &&
         (condition.min_zero_bytes == 0 || count_zero_bytes(digest) >= condition.min_zero_bytes);
}

bool is_letter(char digit) { return digit >= 'A'; }

// Each letter is in upper case with probability 1/2.
double get_case_probability(std::ptrdiff_t letter_count) {
  return std::ldexp(1, -static_cast<int>(letter_count));
}

std::string make_cased_glob(const Job& job, std::size_t size) {
  if (size != kAddressBytes) {
    throw std::invalid_argument(std::format(
        "--case-sensitive requires an EIP-55 address of {} bytes, but the digest has {}",
        kAddressBytes, size));
  }
  std::string glob(hex_digits("--prefix", job.prefix));
  glob.resize(2 * size, kAnyDigit);
  const std::string_view suffix = hex_digits("--suffix", job.suffix);
  for (std::size_t index = glob.size() - suffix.size(); const char digit : suffix) {
    if (glob[index] != kAnyDigit && glob[index] != digit)
      throw std::invalid_argument("--prefix and --suffix overlap, and differ in letter case there");
    glob[index++] = digit;
  }
  return std::ranges::any_of(glob, is_letter) ? glob : "";
}

// What a digest must have if it meets a condition with some segments at given offsets.
struct Placement {
  BitPattern bits;
  std::ptrdiff_t cased_letter_count = 0;
};

// Returns nothing if no digest can meet `condition` with `digits` at `offset`.
std::optional<Placement> place_digits(const Condition& condition, Placement placement,
                                      std::string_view digits, std::size_t offset) {
  auto& [mask, value] = placement.bits;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (digits[i] == kAnyDigit) continue;
    const std::size_t position = offset + i;
    const unsigned shift = position % 2 == 0 ? 4 : 0;
    const unsigned bits = get_digit_value(digits[i]) << shift;
    if (((bits ^ value[position / 2]) & mask[position / 2] & 15U << shift) != 0) return {};
    mask[position / 2] |= static_cast<std::uint8_t>(15U << shift);
    value[position / 2] |= static_cast<std::uint8_t>(bits);
    if (!condition.patterns->is_case_sensitive() || !is_letter(digits[i])) continue;
    if (condition.cased_glob.empty() || condition.cased_glob[position] == kAnyDigit) {
      ++placement.cased_letter_count;
    } else if (condition.cased_glob[position] != digits[i]) {
      return {};
    }
  }
  // The value is the lowest digest that matches the bits, and has the most zero bytes.
  return meets_numeric_terms(condition, value) ? std::optional(placement) : std::nullopt;
}

// Derives `required_bits`, `optimum` and `pattern_probability` from every pattern's placements.
class PatternAnalysis {
 public:
  PatternAnalysis(const Condition& condition, Score score)
      : condition_(condition),
        score_(score),
        is_enumerating_(condition.patterns->get_patterns().size() <= kMaxEnumeratedPatternCount) {
    for (const Pattern& pattern : condition.patterns->get_patterns()) add_pattern(pattern);
  }

  void write_results(Condition& condition) const {
    if (!common_bits_) contradiction("--pattern", "the other conditions");
    condition.required_bits = *common_bits_;
    condition.optimum = optimum_;
    // Anchored patterns are taken to be disjoint, and floating matches to be independent.
    const double total = get_probability({condition.pattern});
    const double anchored_share = std::min(anchored_probability_ / total, 1.0);
    const double floating_share = -std::expm1(-floating_probability_ / total);
    condition.pattern_probability =
        total * (anchored_share + (1 - anchored_share) * floating_share) *
        get_case_probability(std::ranges::count_if(condition.cased_glob, is_letter));
  }

 private:
  double get_probability(const Placement& placement) const {
    return compute_match_probability(placement.bits, condition_.at_most,
                                     condition_.min_zero_bytes) *
           get_case_probability(placement.cased_letter_count);
  }

  void add_pattern(const Pattern& pattern) {
    const std::vector<Segment> segments = pattern.get_segments(2 * condition_.pattern.mask.size());
    const auto anchored = place_digits(condition_, {condition_.pattern}, segments[0].digits, 0);
    if (!anchored) return;
    if (segments.size() == 1 || !is_enumerating_) add_alternative(anchored->bits);
    if (segments.size() == 1) {
      anchored_probability_ += get_probability(*anchored);
      return;
    }
    // In a long list one offset of each pattern, in rotation, stands for all of its offsets.
    const Segment& floating = segments[1];
    const std::size_t sample_count = is_enumerating_ ? floating.offset_count : 1;
    const double weight = get_floating_weight(segments) / static_cast<double>(sample_count);
    for (std::size_t sample = 0; sample < sample_count; ++sample) {
      const std::size_t offset = floating.first_offset + next_sample_++ % floating.offset_count;
      const auto placement = place_digits(condition_, *anchored, floating.digits, offset);
      if (!placement) continue;
      add_alternative(placement->bits);
      floating_probability_ += weight * get_probability(*placement);
    }
  }

  // The number of ways to place the floating segments in order, times the probability that all but
  // the first match at one placement.
  double get_floating_weight(const std::vector<Segment>& segments) const {
    auto weight = static_cast<double>(segments[1].offset_count);
    for (std::size_t i = 2; i < segments.size(); ++i) {
      const Segment& segment = segments[i];
      weight *= static_cast<double>(segment.offset_count + i - 1) / static_cast<double>(i) *
                segment.estimate_match_rate() / static_cast<double>(segment.offset_count);
      if (condition_.patterns->is_case_sensitive())
        weight *= get_case_probability(std::ranges::count_if(segment.digits, is_letter));
    }
    return weight;
  }

  void add_alternative(const BitPattern& bits) {
    if (!common_bits_ || is_better(score_, bits.value, optimum_)) optimum_ = bits.value;
    if (!common_bits_) common_bits_ = bits;
    auto& [mask, value] = *common_bits_;
    for (std::size_t i = 0; i < mask.size(); ++i) {
      mask[i] &= static_cast<std::uint8_t>(bits.mask[i] & ~(value[i] ^ bits.value[i]));
      value[i] &= mask[i];
    }
  }

  const Condition& condition_;
  Score score_;
  bool is_enumerating_;
  std::size_t next_sample_ = 0;
  std::optional<BitPattern> common_bits_;
  Digest optimum_;
  double anchored_probability_ = 0;
  double floating_probability_ = 0;
};

}  // namespace

void BitPattern::narrow(const Digest& bound) {
  // While a digest equals the bound so far, it cannot have a 1 where the bound has a 0.
  for (std::size_t i = 0; i < 8 * mask.size() && get_bit(value, i) == get_bit(bound, i); ++i) {
    set_bit(mask, i);
  }
}

bool Condition::holds(const Digest& digest) const {
  return meets_numeric_terms(*this, digest) &&
         (!patterns || patterns->find_pattern(digest) != nullptr) &&
         (cased_glob.empty() || matches_glob(cased_glob, to_checksum_case(digest.bytes()), false));
}

double Condition::probability() const {
  if (patterns) return pattern_probability;
  return compute_match_probability(pattern, at_most, min_zero_bytes) *
         get_case_probability(std::ranges::count_if(cased_glob, is_letter));
}

Condition make_condition(const Job& job, std::size_t size) {
  std::vector<std::pair<std::string_view, BitPattern>> parts;
  if (!job.prefix.empty())
    parts.emplace_back("--prefix", digits_at_end("--prefix", job.prefix, size, true));
  if (!job.suffix.empty())
    parts.emplace_back("--suffix", digits_at_end("--suffix", job.suffix, size, false));
  if (job.zero_bits) parts.emplace_back("--zero-bits", leading_zeros(*job.zero_bits, size));
  if (!job.mask.empty()) parts.emplace_back("--mask", masked(job.mask, size));

  Condition condition{{zeros(size), zeros(size)}};
  if (!job.below.empty()) condition.at_most = whole_digest("--below", job.below, size);
  for (const auto& [name, part] : parts) {
    for (const auto& [other_name, other] : parts) {
      if (!agree(part, other)) contradiction(name, other_name);
    }
    for (std::size_t i = 0; i < size; ++i) {
      condition.pattern.mask[i] |= part.mask[i];
      condition.pattern.value[i] |= part.value[i];
    }
    // The value is the lowest digest that matches the pattern.
    if (!condition.holds(condition.pattern.value)) contradiction(name, "--below");
  }
  if (condition.at_most) condition.pattern.narrow(*condition.at_most);

  condition.min_zero_bytes = job.zero_bytes.value_or(0);
  if (!condition.holds(condition.pattern.value)) {
    throw std::invalid_argument(
        std::format("--zero-bytes {} exceeds the {} bytes of the digest that can be zero",
                    condition.min_zero_bytes, count_zero_bytes(condition.pattern.value)));
  }
  if (job.case_sensitive) condition.cased_glob = make_cased_glob(job, size);

  condition.required_bits = condition.pattern;
  condition.optimum = condition.pattern.value;
  if (job.patterns.empty()) return condition;
  condition.patterns = std::make_shared<PatternSet>(job.patterns, 2 * size, job.case_sensitive);
  PatternAnalysis(condition, job.score).write_results(condition);
  return condition;
}

}  // namespace minsalt::detail
