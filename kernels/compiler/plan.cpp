#include "compiler/plan.hpp"

#include <algorithm>
#include <utility>

#include "compiler/pipeline.hpp"
#include "compiler/trace.hpp"

namespace minsalt::detail {
namespace {

// A table with fewer numbers is too short to fill the chains, and one with more too slow to build.
constexpr std::uint64_t kFewestInner = 60;
constexpr std::uint64_t kMostInner = 20'000;
// What a step to the next outer number costs outside the compiled code, in vector operations.
constexpr double kOuterStep = 1200;
// A table up to this size stays in the second-level cache. Each vector read from a larger one
// costs about as much as this many operations.
constexpr std::size_t kCachedTableBytes = 512 << 10;
constexpr double kUncachedRead = 8;

// The counts of inner digits worth a try. Within one word more digits cost no more operations, so
// those are the counts that fill a word, and the two longest tables, of which one may be too large.
std::vector<std::size_t> splits_to_try(const Layout& layout) {
  std::size_t most = 1;
  while (most < layout.digits.size() && layout.combinations(most + 1) <= kMostInner) ++most;
  std::size_t cached = most;
  while (cached > 1 && layout.combinations(cached) > kMostInner / 16) --cached;
  std::vector<std::size_t> splits{most};
  for (std::size_t count = most - 1;
       count > 0 && splits.size() < 3 && layout.combinations(count) >= kFewestInner; --count) {
    if (count == cached || layout.digits[count].word != layout.digits[count - 1].word)
      splits.push_back(count);
  }
  return splits;
}

// In vector operations for each salt.
double cost(const Plan& plan, const Machine& machine) {
  const Kernel::Shape& shape = plan.shape;
  const std::size_t rows = shape.rows_for(shape.inner_count);
  const std::size_t slots = plan.head.table.outputs.size();
  const double reads =
      rows * slots * machine.vector_bytes > kCachedTableBytes ? kUncachedRead : 0.1;
  const double row = static_cast<double>(plan.operations()) + reads * static_cast<double>(slots);
  // The outer program is one chain, so it runs at about a quarter of the machine's pace.
  const double outer =
      4.0 * static_cast<double>(plan.head.outer.operations()) / static_cast<double>(shape.lanes);
  return (static_cast<double>(rows) * row + outer + kOuterStep) /
         static_cast<double>(shape.inner_count);
}

}  // namespace

std::size_t Plan::operations() const {
  return head.body.operations() + (middle ? middle_blocks * middle->body.operations() : 0) +
         (last ? last->body.operations() : 0);
}

Plan make_plan(const Layout& layout, std::span<const unsigned> prefilter_words,
               const Machine& machine) {
  const std::size_t word_bytes = layout.get_max_word_bytes();
  Plan plan;
  if (!layout.tail.empty()) {
    plan.last = optimize(trace_last_block(layout, prefilter_words), machine);
    plan.middle_blocks = layout.tail_blocks() - 1;
  }
  if (plan.middle_blocks > 0)
    plan.middle = optimize(trace_block(layout.shape, word_bytes), machine);

  std::optional<Plan> best;
  const auto consider = [&](std::size_t digits) {
    plan.shape = {.word_bytes = word_bytes,
                  .lanes = machine.vector_bytes / word_bytes,
                  .chains = chains_needed((plan.last ? *plan.last : plan.head).body, machine),
                  .inner_digits = digits,
                  .inner_count = layout.combinations(digits),
                  .longest_strip = 320};
    if (!best || cost(plan, machine) < cost(*best, machine)) best = plan;
  };
  const auto head = [&](std::size_t digits, bool split) {
    return optimize(trace_head(layout, digits, prefilter_words), machine, split);
  };

  std::array<std::vector<std::size_t>, 2> traced_words;
  const std::vector<std::size_t> splits = splits_to_try(layout);
  for (const std::size_t digits : splits) {
    // The head's program depends only on which words hold inner digits and which outer ones.
    const std::array words{layout.words_of(0, digits),
                           layout.words_of(digits, layout.digits.size())};
    if (words != std::exchange(traced_words, words)) plan.head = head(digits, true);
    consider(digits);
  }
  // A large radix offers only tables that are too short or too long, and then a narrow one may win.
  const auto ideal =
      static_cast<double>(best->operations()) / static_cast<double>(best->shape.lanes);
  if (cost(*best, machine) > 1.25 * ideal) {
    plan.head = head(splits[0], false);
    consider(splits[0]);
  }
  return std::move(*best);
}

}  // namespace minsalt::detail
