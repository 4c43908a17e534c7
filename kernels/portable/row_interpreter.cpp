#include "portable/row_interpreter.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace minsalt::detail {
namespace {

template <class Word>
class RowInterpreter final : public Routine {
 public:
  // A value's column is reused after its last use, so that the columns stay in the nearest cache.
  RowInterpreter(const Program& program, Rows::Format input) : program_(program), input_(input) {
    std::vector<std::uint32_t> use_counts = program.use_counts();
    std::vector<std::size_t> free_columns;
    for (const Node& node : program.nodes) {
      if (free_columns.empty()) free_columns.push_back(column_count_++);
      column_indexes_.push_back(free_columns.back());
      free_columns.pop_back();
      for (const Id operand : node.operands()) {
        if (--use_counts[operand] == 0) free_columns.push_back(column_indexes_[operand]);
      }
    }
  }

  void run(const Arguments& arguments) const override {
    // NOLINTNEXTLINE(*-avoid-c-arrays)
    const auto columns = std::make_unique_for_overwrite<Column[]>(column_count_);
    const std::size_t lanes = input_.lanes;
    const std::size_t vector_bytes = input_.vector_bytes();
    for (std::size_t first = 0; first < arguments.times; first += kColumnSize / lanes) {
      const std::size_t row_count = std::min(kColumnSize / lanes, arguments.times - first);
      for (Id id = 0; id < program_.size(); ++id) {
        const Node& node = program_[id];
        Column& result = columns[column_indexes_[id]];
        if (!node.leaf()) {
          apply_operation(node, result.data(), columns[column_indexes_[node.in[0]]].data(),
                          columns[column_indexes_[node.in[arity(node.op) - 1]]].data());
          continue;
        }
        auto value = static_cast<Word>(node.imm);
        if (node.stage == ValueStage::outer) std::memcpy(&value, arguments.broadcast, sizeof value);
        result.fill(value);
        for (std::size_t row = 0; node.stage == ValueStage::vector && row < row_count; ++row) {
          std::memcpy(&result[row * lanes],
                      arguments.in + ((first + row) * input_.slots + node.imm) * vector_bytes,
                      vector_bytes);
        }
      }
      std::byte* output = arguments.out + first * program_.outputs.size() * vector_bytes;
      for (std::size_t row = 0; row < row_count; ++row) {
        for (const Id id : program_.outputs) {
          std::memcpy(output, &columns[column_indexes_[id]][row * lanes], vector_bytes);
          output += vector_bytes;
        }
      }
    }
  }

 private:
  // A multiple of every target's lane count.
  static constexpr std::size_t kColumnSize = 64;
  using Column = std::array<Word, kColumnSize>;

  // The loops have a constant length and no aliasing, so the compiler vectorizes them.
  [[gnu::noinline]] static void apply_operation(const Node& node, Word* __restrict result,
                                                const Word* __restrict a,
                                                const Word* __restrict b) {
    const auto count = static_cast<unsigned>(node.imm);
    // clang-format off
    switch (node.op) {
      case Op::shl: for (std::size_t i = 0; i < kColumnSize; ++i) result[i] = a[i] << count; break;
      case Op::shr: for (std::size_t i = 0; i < kColumnSize; ++i) result[i] = a[i] >> count; break;
      case Op::add: for (std::size_t i = 0; i < kColumnSize; ++i) result[i] = a[i] + b[i]; break;
      case Op::bit_and: for (std::size_t i = 0; i < kColumnSize; ++i) result[i] = a[i] & b[i]; break;
      case Op::bit_or: for (std::size_t i = 0; i < kColumnSize; ++i) result[i] = a[i] | b[i]; break;
      case Op::bit_xor: for (std::size_t i = 0; i < kColumnSize; ++i) result[i] = a[i] ^ b[i]; break;
      default: throw std::logic_error("make_row_interpreter: unsupported operation");
    }
    // clang-format on
  }

  Program program_;
  Rows::Format input_;
  std::vector<std::size_t> column_indexes_;
  std::size_t column_count_ = 0;
};

}  // namespace

std::unique_ptr<const Routine> make_row_interpreter(const Program& program, Rows::Format input) {
  if (program.bits == 32) return std::make_unique<RowInterpreter<std::uint32_t>>(program, input);
  return std::make_unique<RowInterpreter<std::uint64_t>>(program, input);
}

}  // namespace minsalt::detail
