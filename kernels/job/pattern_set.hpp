#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "job/pattern.hpp"
#include "minsalt/digest.hpp"

namespace minsalt::detail {

/// A job's distinct patterns, in their order. A digest is compared only with those whose most
/// selective segment it contains, which a decision tree on single digits finds.
class PatternSet {
 public:
  /// Throws std::invalid_argument for an invalid pattern, or more than kMaxPatternCount.
  PatternSet(std::span<const std::string> texts, std::size_t digit_count, bool is_case_sensitive);

  const std::vector<Pattern>& get_patterns() const { return patterns_; }
  bool is_case_sensitive() const { return is_case_sensitive_; }

  /// The first pattern that `digest` matches, or null.
  const Pattern* find_pattern(const Digest& digest) const;

 private:
  using PositionSet = std::bitset<2 * Digest::kMaxSize>;
  using Indexes = std::vector<std::uint32_t>;

  /// A leaf has patterns. Any other node has a child for each value of the digit at `position`,
  /// and a last one for the segments that accept any digit there. Node 0 is the empty tree.
  struct TreeNode {
    std::size_t position = 0;
    std::array<std::uint32_t, 17> children{};
    Indexes pattern_indexes;
  };
  struct Lookup;

  std::uint32_t build_tree(Indexes indexes, PositionSet tested_positions);
  void search_tree(std::uint32_t node_index, std::size_t offset, Lookup& lookup) const;

  bool is_case_sensitive_;
  std::vector<Pattern> patterns_;
  /// The most selective segment of each pattern.
  std::vector<Segment> key_segments_;
  std::vector<TreeNode> nodes_{1};
  /// The trees of the segments that are tried at offset 0 alone, and at every offset.
  std::uint32_t anchored_root_ = 0;
  std::uint32_t floating_root_ = 0;
};

}  // namespace minsalt::detail
