#include "job/pattern_set.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <unordered_set>
#include <utility>

#include "minsalt/detail/checksum_case.hpp"
#include "minsalt/pattern_file.hpp"

namespace minsalt::detail {
namespace {

constexpr std::size_t kMaxLeafSize = 4;
constexpr std::size_t kAnyDigitChild = 16;

}  // namespace

struct PatternSet::Lookup {
  const Digest& digest;
  std::string digits;
  /// Computed when first needed, since it costs a hash.
  std::string cased_digits;
  /// The least index of a matching pattern so far.
  std::size_t first_match;
};

PatternSet::PatternSet(std::span<const std::string> texts, std::size_t digit_count,
                       bool is_case_sensitive)
    : is_case_sensitive_(is_case_sensitive) {
  if (texts.size() > kMaxPatternCount) {
    throw std::invalid_argument(std::format("{} values of --pattern exceed the limit of {}",
                                            texts.size(), kMaxPatternCount));
  }
  // `globs` points into `patterns_`, which therefore must not reallocate.
  patterns_.reserve(texts.size());
  std::unordered_set<std::string_view> globs(texts.size());
  Indexes anchored;
  Indexes floating;
  for (const std::string& text : texts) {
    const Pattern& pattern =
        patterns_.emplace_back(parse_pattern(text, digit_count, is_case_sensitive));
    if (!globs.insert(pattern.glob).second) {
      patterns_.pop_back();
      continue;
    }
    std::vector<Segment> segments = pattern.get_segments(digit_count);
    const auto key = std::ranges::min_element(segments, {}, &Segment::estimate_match_rate);
    (key == segments.begin() ? anchored : floating)
        .push_back(static_cast<std::uint32_t>(key_segments_.size()));
    key_segments_.push_back(std::move(*key));
  }
  anchored_root_ = build_tree(std::move(anchored), {});
  floating_root_ = build_tree(std::move(floating), {});
}

// Each node tests the position that the most segments fix, so that few go to its last child.
std::uint32_t PatternSet::build_tree(Indexes indexes, PositionSet tested_positions) {
  if (indexes.empty()) return 0;
  std::array<std::uint32_t, PositionSet().size()> fixed_counts{};
  if (indexes.size() > kMaxLeafSize) {
    for (const std::uint32_t index : indexes) {
      const std::string& digits = key_segments_[index].digits;
      for (std::size_t i = 0; i < digits.size(); ++i)
        fixed_counts[i] += digits[i] != kAnyDigit && !tested_positions[i] ? 1 : 0;
    }
  }
  TreeNode node{
      static_cast<std::size_t>(std::ranges::max_element(fixed_counts) - fixed_counts.begin())};
  if (fixed_counts[node.position] == 0) {
    node.pattern_indexes = std::move(indexes);
  } else {
    std::array<Indexes, kAnyDigitChild + 1> groups;
    for (const std::uint32_t index : std::exchange(indexes, {})) {
      const std::string& digits = key_segments_[index].digits;
      const char digit = node.position < digits.size() ? digits[node.position] : kAnyDigit;
      groups[digit == kAnyDigit ? kAnyDigitChild : get_digit_value(digit)].push_back(index);
    }
    tested_positions.set(node.position);
    for (std::size_t i = 0; i < groups.size(); ++i)
      node.children[i] = build_tree(std::move(groups[i]), tested_positions);
  }
  nodes_.push_back(std::move(node));
  return static_cast<std::uint32_t>(nodes_.size() - 1);
}

void PatternSet::search_tree(std::uint32_t node_index, std::size_t offset, Lookup& lookup) const {
  for (; node_index != 0; node_index = nodes_[node_index].children[kAnyDigitChild]) {
    const TreeNode& node = nodes_[node_index];
    for (const std::uint32_t index : node.pattern_indexes) {
      if (index >= lookup.first_match) break;
      const std::string& glob = patterns_[index].glob;
      if (!matches_glob(glob, lookup.digits, true)) continue;
      if (is_case_sensitive_ && lookup.cased_digits.empty())
        lookup.cased_digits = to_checksum_case(lookup.digest.bytes());
      if (!is_case_sensitive_ || matches_glob(glob, lookup.cased_digits, false))
        lookup.first_match = index;
    }
    if (offset + node.position < lookup.digits.size())
      search_tree(node.children[get_digit_value(lookup.digits[offset + node.position])], offset,
                  lookup);
  }
}

const Pattern* PatternSet::find_pattern(const Digest& digest) const {
  Lookup lookup{digest, digest.hex(), {}, patterns_.size()};
  search_tree(anchored_root_, 0, lookup);
  // A root that is a leaf has the same patterns at every offset.
  const bool is_leaf = floating_root_ == 0 || !nodes_[floating_root_].pattern_indexes.empty();
  for (std::size_t offset = 0; offset < (is_leaf ? 1 : lookup.digits.size()); ++offset)
    search_tree(floating_root_, offset, lookup);
  return lookup.first_match < patterns_.size() ? &patterns_[lookup.first_match] : nullptr;
}

}  // namespace minsalt::detail
