#include "gpu/gpu_plan.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <numeric>
#include <ranges>
#include <set>
#include <stdexcept>
#include <utility>

#include "compiler/interpreter.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/trace.hpp"
#include "gpu/kernel_arguments.hpp"
#include "gpu/split_words.hpp"
#include "layout/rows.hpp"

namespace minsalt::detail {
namespace {

// More inner rows than this no longer stay in the first-level cache.
constexpr std::uint64_t kMaxInnerCount = 4096;
// A thread runs for at most about a millisecond, unless one salt takes longer.
constexpr std::uint64_t kMaxThreadOperations = 1'000'000;
// Approximate cost of starting a thread and loading its words, in operations.
constexpr double kThreadStartCost = 100;
// Short threads end a launch evenly, so a longer inner loop must gain at least this factor.
constexpr double kMinSplitGain = 1.003;
// A short body is unrolled up to this size, which amortizes the loop's loads and branches.
constexpr std::size_t kMaxUnrolledOperations = 1200;
// Approximate cost of a lookup that ends at the Bloom filter's first level.
constexpr std::size_t kLookupOperations = 12;
// Further constants stay in the source.
constexpr std::size_t kMaxConstantCount = kMaxArgumentBytes / 4 - argument::kConstants;

std::size_t get_row_size(const Program& row_program) {
  return row_program.outputs.size() * row_program.bits / 32;
}

std::size_t round_up(std::size_t count, std::size_t unit) { return divide_up(count, unit) * unit; }

// Later stages are straight-line code, and a driver's compile time grows faster than its length:
// ptxas takes 0.6 s for 2 blocks, and 105 s and 1.3 GB for 60.
void check_stage_block_count(const Layout& layout) {
  constexpr std::size_t kMaxStageBlockCount = 12;
  const std::size_t count = layout.get_block_count() - 1 - layout.tail_blocks();
  if (count <= kMaxStageBlockCount) return;
  throw std::runtime_error(std::format("the --then stages hash {} blocks, but a GPU's limit is {}",
                                       count, kMaxStageBlockCount));
}

WordFormat choose_word_format(const Layout& layout) {
  if (layout.get_max_word_bytes() == 4) return WordFormat::native;
  const auto has_addition = [](const MessageLayout& message) {
    return std::ranges::contains(trace_block(message.shape, 8).nodes, Op::add, &Node::op);
  };
  return has_addition(layout) || std::ranges::any_of(layout.stages, has_addition)
             ? WordFormat::halves
             : WordFormat::interleaved;
}

// An OpenCL compiler selects its own device's logic instructions.
Program lower_to_device(const Program& program, const GpuPlan& plan, const KernelTarget& target) {
  const auto fuse = [&](const Program& unfused) {
    return remove_dead_code(target.language == KernelLanguage::ptx ? fuse_shared_logic(unfused)
                                                                   : unfused);
  };
  // Splitting into halves folds away the masks of 32-bit words, which fusing would hide.
  return plan.word_format == WordFormat::halves ? fuse(split_words(program, plan.word_format))
                                                : split_words(fuse(program), plan.word_format);
}

// As lower_to_device(), for the program that outputs the prefilter's words.
Program lower_final_program(const Program& program, const GpuPlan& plan,
                            const KernelTarget& target) {
  Program result = lower_to_device(program, plan, target);
  if (plan.output_format != plan.word_format)
    result.outputs = result.outputs | std::views::stride(2) | std::ranges::to<std::vector>();
  return result;
}

// Replaces each `outer` input with `make_leaf(slot)`.
Program replace_outer_inputs(const Program& program, const auto& make_leaf) {
  return rewrite(program, [&](Program& result, Id id, std::span<const Id> ids) {
    const Node& node = program[id];
    const bool is_outer_input = node.op == Op::input && node.stage == ValueStage::outer;
    return result.push(is_outer_input ? make_leaf(node.imm) : node.renamed(ids));
  });
}

void add_condition(GpuPlan& plan, const ParsedJob& parsed, const ConditionPlan& condition_plan) {
  ConditionProgram condition = trace_condition(parsed, condition_plan, 32, plan.output_format);
  condition.program = replace_outer_inputs(condition.program, [&](std::size_t) {
    return Node{Op::input, ValueStage::vector, {}, plan.digest_word_count};
  });
  plan.condition = std::make_shared<const ConditionProgram>(std::move(condition));
}

void plan_tail(GpuPlan& plan, const Layout& layout, std::span<const unsigned> prefilter_words,
               const KernelTarget& target) {
  const HashShape& shape = layout.shape;
  if (layout.tail.empty()) return;
  plan.tail_row_count = layout.tail_blocks() - 1;

  const StagedProgram last = optimize_stages(trace_last_block(layout, prefilter_words));
  const auto values = interpret(last.outer, [&](ValueStage, std::size_t slot) {
    return load_word(layout.tail, plan.tail_row_count * shape.block_words + slot, shape);
  });
  const auto make_constant = [&](std::size_t slot) { return Node{.imm = values[slot]}; };
  plan.last = lower_final_program(fold_constants(replace_outer_inputs(last.body, make_constant)),
                                  plan, target);
  if (plan.tail_row_count == 0) return;

  StagedProgram middle = optimize_stages(trace_block(shape, layout.get_max_word_bytes()));
  const auto make_row_input = [](std::size_t slot) {
    return Node{Op::input, ValueStage::table, {}, slot};
  };
  plan.middle = lower_to_device(replace_outer_inputs(middle.body, make_row_input), plan, target);
  plan.tail_row = std::move(middle.outer);
  plan.tail_row_size = round_up(get_row_size(plan.tail_row), kRowAlignment);
}

// The largest power of two that keeps the loop short and pads the inner rows by at most 0.5%.
std::size_t choose_chain_count(const GpuPlan& plan) {
  if (plan.last) return 1;
  std::size_t count = 1;
  while (2 * count * std::max<std::size_t>(plan.get_operation_count(), 100) <=
             kMaxUnrolledOperations &&
         round_up(plan.inner_count, 2 * count) <= plan.inner_count + plan.inner_count / 200) {
    count *= 2;
  }
  return count;
}

// In operations for each salt.
double estimate_gpu_cost(const GpuPlan& plan) {
  constexpr double kIterationCost = 8;
  const double row_cost = static_cast<double>(plan.get_operation_count()) +
                          static_cast<double>(get_row_size(plan.inner_row)) / kRowAlignment +
                          kIterationCost / static_cast<double>(choose_chain_count(plan));
  return row_cost + (static_cast<double>(plan.outer.operations()) + kThreadStartCost) /
                        static_cast<double>(plan.inner_count);
}

GpuPlan choose_split(GpuPlan plan, const Layout& layout, std::span<const unsigned> prefilter_words,
                     const KernelTarget& target) {
  std::optional<GpuPlan> best;
  std::optional<std::array<std::vector<std::size_t>, 2>> traced_words;
  for (std::size_t digits = 0; digits <= layout.digits.size(); ++digits) {
    plan.inner_digits = digits;
    plan.inner_count = layout.combinations(digits);
    if (best && (plan.inner_count > kMaxInnerCount ||
                 plan.inner_count * best->get_operation_count() > kMaxThreadOperations)) {
      break;
    }
    // The programs depend only on which words hold inner digits and which outer ones.
    const std::array words{layout.words_of(0, digits),
                           layout.words_of(digits, layout.digits.size())};
    if (words != std::exchange(traced_words, words)) {
      StagedProgram staged = optimize_stages(trace_head(layout, digits, prefilter_words));
      plan.outer = lower_to_device(staged.outer, plan, target);
      plan.head = (plan.last ? lower_to_device : lower_final_program)(staged.body, plan, target);
      plan.inner_row = std::move(staged.table);
      plan.outer_word_count = words[1].size() * get_device_word_count(plan.word_format);
    }
    if (!best || estimate_gpu_cost(plan) * kMinSplitGain < estimate_gpu_cost(*best)) best = plan;
  }
  return std::move(*best);
}

// Turns the constants that depend on the message into `job` inputs. The hash's own constants are
// those that a block with no constant word has too, and they stay immediate operands.
void hoist_constants(GpuPlan& plan, const Layout& layout) {
  std::set<Hash> hashes{layout.shape.hash};
  for (const StageLayout& stage : layout.stages) hashes.insert(stage.shape.hash);
  std::set<std::uint64_t> literals;
  for (const Hash hash : hashes) {
    const Program block = trace_block(shape_of(hash), layout.get_max_word_bytes());
    for (const Node& node : split_words(block, plan.word_format).nodes) {
      if (node.op == Op::constant) literals.insert(node.imm);
    }
  }
  for (Program* program : {&plan.outer, &plan.head, plan.last ? &*plan.last : nullptr}) {
    if (!program) continue;
    for (Node& node : program->nodes) {
      if (node.op != Op::constant || literals.contains(node.imm)) continue;
      if (plan.constants.size() == kMaxConstantCount) return;
      plan.constants.push_back(static_cast<std::uint32_t>(node.imm));
      node = {Op::input, ValueStage::job, {}, plan.constants.size() - 1};
    }
  }
}

}  // namespace

std::size_t GpuPlan::get_inner_row_count() const { return round_up(inner_count, chain_count); }

std::size_t GpuPlan::get_operation_count() const {
  return head.operations() / chain_count + (middle ? tail_row_count * middle->operations() : 0) +
         (last ? last->operations() : 0) +
         (condition
              ? condition->program.operations() + kLookupOperations * condition->get_key_count()
              : 0);
}

GpuPlan make_gpu_plan(const ParsedJob& parsed, const Layout& layout,
                      const ConditionPlan& condition_plan, const KernelTarget& target) {
  check_stage_block_count(layout);
  const std::span<const unsigned> prefilter_words = condition_plan.words;
  GpuPlan plan;
  plan.word_format = choose_word_format(layout);
  if (layout.get_last_shape().word_bytes == 8) plan.output_format = plan.word_format;
  plan.digest_word_count = prefilter_words.size() * get_device_word_count(plan.output_format);
  if (condition_plan.needs_program()) add_condition(plan, parsed, condition_plan);
  plan_tail(plan, layout, prefilter_words, target);
  plan = choose_split(plan, layout, prefilter_words, target);
  hoist_constants(plan, layout);

  plan.chain_count = choose_chain_count(plan);
  // The rows of one iteration are contiguous, so only their total needs the alignment.
  plan.inner_row_size = round_up(get_row_size(plan.inner_row),
                                 kRowAlignment / std::gcd(kRowAlignment, plan.chain_count));
  plan.head = interleave(plan.head, plan.chain_count, {.table = plan.inner_row_size});
  return plan;
}

}  // namespace minsalt::detail
