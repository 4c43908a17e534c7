#include "prefilter/condition_plan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cmath>
#include <format>
#include <unordered_map>
#include <utility>

#include "hashes/hash_shape.hpp"
#include "job/match_probability.hpp"
#include "job/pattern_set.hpp"
#include "layout/prefilter.hpp"

namespace minsalt::detail {
namespace {

using DigitSet = std::bitset<2 * Digest::kMaxSize>;

// Approximate costs at one offset, in vector operations. Keccak takes about 6,000.
constexpr std::size_t kComparisonCost = 8;
constexpr std::size_t kLookupCost = 48;
// The limits for anchored and for floating clusters, so that neither kind displaces the other.
constexpr std::array<std::size_t, 2> kMaxTotalCosts{8192, 16'384};
// A key has 64 bits.
constexpr std::size_t kMaxKeyDigits = 16;

// Patterns whose most selective segments all fix `digits`, at offsets up to `last_offset`.
struct Cluster {
  bool is_floating = false;
  DigitSet digits;
  std::size_t first_offset = 0;
  std::size_t last_offset = 0;
  std::size_t pattern_count = 0;

  std::size_t get_offset_count() const { return last_offset - first_offset + 1; }
  bool is_compared() const { return pattern_count * kComparisonCost <= kLookupCost; }
  std::size_t get_cost() const {
    return get_offset_count() * std::min(pattern_count * kComparisonCost, kLookupCost);
  }

  Cluster merge(const Cluster& other) const {
    return {is_floating, digits & other.digits, std::min(first_offset, other.first_offset),
            std::max(last_offset, other.last_offset), pattern_count + other.pattern_count};
  }
};

struct ClusterMembers {
  Cluster cluster;
  std::vector<std::size_t> pattern_indexes;
};

class PatternPlanner {
 public:
  PatternPlanner(const Condition& condition, double error_rate)
      : patterns_(condition.patterns->get_patterns()),
        digit_count_(2 * condition.required_bits.mask.size()),
        error_rate_(error_rate) {
    for (std::size_t i = 0; i < 4 * digit_count_; ++i)
      free_bits_[i % 4][i / 4] = !get_bit(condition.required_bits.mask, i);
  }

  // Leaves `plan` unchanged if the tests would reject too few digests to pay.
  void add_tests(ConditionPlan& plan) {
    const std::vector<ClusterMembers> clusters = merge_shapes(group_by_shape());
    ConditionPlan result = plan;
    result.bloom_error_rate = error_rate_ / 4;
    result.pattern_pass_rate = result.bloom_error_rate;
    for (const auto& [cluster, pattern_indexes] : clusters) {
      const double max_rate = error_rate_ / 4 / static_cast<double>(clusters.size());
      if (!cluster.is_compared()) {
        add_probe(result, cluster, pattern_indexes, max_rate);
        continue;
      }
      for (const std::size_t index : pattern_indexes)
        add_comparison(result, index, max_rate / static_cast<double>(cluster.pattern_count));
    }
    if (result.tests_patterns() && result.pattern_pass_rate <= 0.5) plan = std::move(result);
  }

 private:
  static Cluster to_cluster(const Segment& segment) {
    Cluster cluster{segment.offset_count > 1 || segment.first_offset > 0,
                    {},
                    segment.first_offset,
                    segment.first_offset + segment.offset_count - 1,
                    1};
    for (std::size_t i = 0; i < segment.digits.size(); ++i)
      cluster.digits[i] = segment.digits[i] != kAnyDigit;
    return cluster;
  }

  // The required bits are tested anyway, so an anchored segment gains only from the others.
  double get_rate(const Cluster& cluster) const {
    std::size_t bit_count = 0;
    for (const DigitSet& free : free_bits_)
      bit_count += (cluster.is_floating ? cluster.digits : cluster.digits & free).count();
    return std::ldexp(static_cast<double>(cluster.pattern_count * cluster.get_offset_count()),
                      -static_cast<int>(bit_count));
  }

  // The most selective comes first.
  std::vector<Segment> get_segments(std::size_t pattern_index) const {
    std::vector<Segment> segments = patterns_[pattern_index].get_segments(digit_count_);
    std::ranges::sort(segments, {},
                      [&](const Segment& segment) { return get_rate(to_cluster(segment)); });
    return segments;
  }

  // The fewest leading digits, at most `max_count`, that keep the cluster's rate within `max_rate`.
  Cluster truncate(const Cluster& cluster, double max_rate, std::size_t max_count) const {
    Cluster result = cluster;
    result.digits.reset();
    const DigitSet free = free_bits_[0] | free_bits_[1] | free_bits_[2] | free_bits_[3];
    for (std::size_t i = 0; i < digit_count_; ++i) {
      if (result.digits.count() == max_count || get_rate(result) <= max_rate) break;
      result.digits[i] = cluster.digits[i] && (cluster.is_floating || free[i]);
    }
    return result;
  }

  // Shapes with few digits come first, since longer ones can join them without changing them.
  std::vector<ClusterMembers> group_by_shape() const {
    std::vector<ClusterMembers> shapes;
    std::array<std::unordered_map<DigitSet, std::size_t>, 2> shape_indexes;
    for (std::size_t index = 0; index < patterns_.size(); ++index) {
      const Cluster cluster = to_cluster(get_segments(index).front());
      const auto [entry, is_new] =
          shape_indexes[cluster.is_floating ? 1 : 0].try_emplace(cluster.digits, shapes.size());
      ClusterMembers& shape = is_new ? shapes.emplace_back(cluster) : shapes[entry->second];
      if (!is_new) shape.cluster = shape.cluster.merge(cluster);
      shape.pattern_indexes.push_back(index);
    }
    std::ranges::stable_sort(
        shapes, {}, [](const ClusterMembers& shape) { return shape.cluster.digits.count(); });
    return shapes;
  }

  // A shape joins the cluster where that adds the fewest false candidates, if they are few or the
  // cost is at its limit. Returns nothing once the clusters pass every digest.
  std::vector<ClusterMembers> merge_shapes(std::vector<ClusterMembers> shapes) const {
    double total_rate = 0;
    for (const ClusterMembers& shape : shapes) total_rate += get_rate(shape.cluster);
    const double max_added_rate =
        std::max(error_rate_, total_rate) / 2 / static_cast<double>(shapes.size());
    std::vector<ClusterMembers> clusters;
    std::array<std::size_t, 2> total_costs{};
    for (ClusterMembers& shape : shapes) {
      std::size_t& total_cost = total_costs[shape.cluster.is_floating ? 1 : 0];
      const std::size_t max_cost = kMaxTotalCosts[shape.cluster.is_floating ? 1 : 0];
      ClusterMembers* nearest = nullptr;
      double added_rate = 0;
      for (ClusterMembers& other : clusters) {
        if (other.cluster.is_floating != shape.cluster.is_floating) continue;
        const double rate = get_rate(other.cluster.merge(shape.cluster)) - get_rate(other.cluster) -
                            get_rate(shape.cluster);
        if (nearest != nullptr && rate >= added_rate) continue;
        nearest = &other;
        added_rate = rate;
      }
      const bool is_affordable = total_cost + shape.cluster.get_cost() <= max_cost;
      if (nearest == nullptr || (is_affordable && added_rate > max_added_rate)) {
        total_cost += shape.cluster.get_cost();
        clusters.push_back(std::move(shape));
        continue;
      }
      total_cost -= nearest->cluster.get_cost();
      nearest->cluster = nearest->cluster.merge(shape.cluster);
      nearest->pattern_indexes.append_range(shape.pattern_indexes);
      total_cost += nearest->cluster.get_cost();
      total_rate += added_rate;
      if (total_rate >= 1 || total_cost > 2 * max_cost) return {};
    }
    return clusters;
  }

  void add_probe(ConditionPlan& plan, const Cluster& whole,
                 const std::vector<std::size_t>& pattern_indexes, double max_rate) const {
    const Cluster cluster = truncate(whole, max_rate, kMaxKeyDigits);
    Probe probe{{}, cluster.first_offset, cluster.get_offset_count()};
    for (std::size_t i = 0; i < digit_count_; ++i) {
      if (cluster.digits[i]) probe.positions.push_back(i);
    }
    for (const std::size_t index : pattern_indexes)
      probe.members.push_back(std::move(get_segments(index).front().digits));
    plan.probes.push_back(std::move(probe));
    plan.pattern_pass_rate += get_rate(cluster);
  }

  void add_comparison(ConditionPlan& plan, std::size_t pattern_index, double max_rate) const {
    std::vector<Segment>& compared = plan.compared_patterns.emplace_back();
    double rate = 1;
    for (Segment& segment : get_segments(pattern_index)) {
      const Cluster cluster = truncate(to_cluster(segment), max_rate / rate, digit_count_);
      if (rate <= max_rate || get_rate(cluster) >= 1) break;
      rate *= get_rate(cluster);
      for (std::size_t i = 0; i < segment.digits.size(); ++i) {
        if (!cluster.digits[i]) segment.digits[i] = kAnyDigit;
      }
      compared.push_back(std::move(segment));
    }
    plan.pattern_pass_rate += rate;
  }

  const std::vector<Pattern>& patterns_;
  std::size_t digit_count_;
  double error_rate_;
  // For each bit of a digit, the digits in which the condition does not require it.
  std::array<DigitSet, 4> free_bits_;
};

DigitSet get_read_digits(const ConditionPlan& plan) {
  DigitSet digits;
  if (plan.counts_zero_bytes) return digits.set();
  for (const std::vector<Segment>& segments : plan.compared_patterns) {
    for (const Segment& segment : segments) {
      if (segment.offset_count > 1) return digits.set();
      for (std::size_t i = 0; i < segment.digits.size(); ++i) {
        if (segment.digits[i] != kAnyDigit) digits.set(segment.first_offset + i);
      }
    }
  }
  for (const Probe& probe : plan.probes) {
    if (probe.offset_count > 1) return digits.set();
    for (const std::size_t position : probe.positions) digits.set(probe.first_offset + position);
  }
  return digits;
}

}  // namespace

ConditionPlan plan_condition(const ParsedJob& parsed, int min_bits) {
  ConditionPlan plan{choose_prefilter_words(parsed, min_bits)};
  const Condition& condition = parsed.condition;
  const bool has_zero_bytes = condition.min_zero_bytes != 0 || parsed.score == Score::zero_bytes;
  if (!has_zero_bytes && !condition.patterns) return plan;
  int mask_bit_count = 0;
  for (std::size_t i = 0; i < parsed.view.size; ++i)
    mask_bit_count += std::popcount(condition.required_bits.mask[i]);
  if (mask_bit_count >= min_bits) return plan;

  plan.counts_zero_bytes = has_zero_bytes;
  if (condition.patterns)
    PatternPlanner(condition, std::ldexp(1, mask_bit_count - min_bits)).add_tests(plan);
  if (!plan.needs_program()) return plan;

  // With no bit to compare, choose_prefilter_words() returns an arbitrary word.
  if (mask_bit_count == 0 && (!parsed.best || parsed.score != Score::lowest)) plan.words.clear();
  const DigitSet digits = get_read_digits(plan);
  const std::size_t word_bytes = shape_of(parsed.get_last_hash()).word_bytes;
  for (std::size_t i = 0; i < 2 * parsed.view.size; ++i) {
    const auto word = static_cast<unsigned>(parsed.view.source(i / 2) / word_bytes);
    if (digits[i] && !std::ranges::contains(plan.words, word)) plan.words.push_back(word);
  }
  return plan;
}

std::optional<std::string> check_pattern_pass_rate(const ParsedJob& parsed,
                                                   const ConditionPlan& plan) {
  // The host's check of a candidate costs as much as 100 salts in a kernel, or more.
  constexpr double kMaxFalsePassRate = 1.0 / 32;
  constexpr double kMinSaltCount = 100'000;
  const Condition& condition = parsed.condition;
  // The bound of a search for the best tightens its prefilter.
  if (!condition.patterns || parsed.best) return std::nullopt;
  const double probability = condition.probability();
  const double salt_count = std::min(static_cast<double>(parsed.range.to - parsed.range.from),
                                     static_cast<double>(parsed.count) / probability);
  const double pass_rate =
      plan.pattern_pass_rate *
      compute_match_probability(condition.required_bits, {}, condition.min_zero_bytes);
  if (salt_count < kMinSaltCount || pass_rate < std::max(kMaxFalsePassRate, 4 * probability))
    return std::nullopt;
  return std::format(
      "the search will be slow: the prefilter passes {:.0f}% of the salts, since the patterns fix "
      "too many different positions or their parts between * are short; use fewer such patterns",
      100 * pass_rate);
}

}  // namespace minsalt::detail
