#pragma once

#include <format>
#include <iterator>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "gpu/gpu_plan.hpp"
#include "gpu/kernel_arguments.hpp"

namespace minsalt::detail {

/// The part of a generator that no language changes: it names each value, and visits a program's
/// operations in order.
class SourceWriter {
 public:
  using Names = std::vector<std::string>;

  virtual ~SourceWriter() = default;

 protected:
  explicit SourceWriter(const GpuPlan& plan) : plan_(plan) {}

  /// Returns the operand for `arguments[index]`.
  virtual std::string read_argument(std::size_t index) = 0;
  /// Returns the operand for word `slot` of the current row.
  virtual std::string read_row(std::size_t slot) = 0;
  /// Writes the operation `program[id]`, and returns the name of its result.
  virtual std::string write_operation(const Program& program, Id id, const Names& operands) = 0;
  /// Writes the plan's condition on `inputs`, with the lookup of each key. Returns its flags.
  virtual std::string write_flags(const Names& inputs) = 0;

  template <class... Values>
  void write_line(std::format_string<Values...> format, Values&&... values) {
    std::format_to(std::back_inserter(source_), format, std::forward<Values>(values)...);
    source_ += '\n';
  }

  /// Writes `program` on the `vector` inputs `inputs`, and returns its outputs. A leaf is read
  /// just before its first use.
  Names write_program(const Program& program, const Names& inputs) {
    Names names(program.size());
    const auto get_names = [&](std::span<const Id> ids) {
      Names result;
      for (const Id id : ids) {
        if (names[id].empty()) names[id] = read_leaf(program[id], inputs);
        result.push_back(names[id]);
      }
      return result;
    };
    for (Id id = 0; id < program.size(); ++id) {
      if (!program[id].leaf())
        names[id] = write_operation(program, id, get_names(program[id].operands()));
    }
    return get_names(program.outputs);
  }

  /// Returns the prefilter words of every chain, from the final outputs of every chain.
  Names write_prefilter_words(const Names& outputs) {
    if (!plan_.condition) return outputs;
    Names words;
    for (const auto chain_outputs : outputs | std::views::chunk(plan_.digest_word_count)) {
      words.append_range(chain_outputs);
      Names inputs(std::from_range, chain_outputs);
      inputs.push_back(read_argument(argument::kZeroByteBias));
      words.push_back(write_flags(inputs));
    }
    return words;
  }

  const GpuPlan& plan_;
  std::string source_;
  /// The outputs of the plan's outer program, once it is written.
  Names outer_values_;

 private:
  std::string read_leaf(const Node& node, const Names& inputs) {
    if (node.op == Op::constant) return std::format("{:#x}U", node.imm);
    if (node.stage == ValueStage::job) return read_argument(argument::kConstants + node.imm);
    if (node.stage == ValueStage::table) return read_row(node.imm);
    return (node.stage == ValueStage::outer ? outer_values_ : inputs)[node.imm];
  }
};

}  // namespace minsalt::detail
