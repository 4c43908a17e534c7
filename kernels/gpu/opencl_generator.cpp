#include <stdexcept>

#include "gpu/generators.hpp"
#include "gpu/source_writer.hpp"

namespace minsalt::detail {
namespace {

class OpenclWriter final : SourceWriter {
 public:
  explicit OpenclWriter(const GpuPlan& plan) : SourceWriter(plan) {}

  std::string write_kernel() && {
    if (plan_.condition && plan_.condition->get_key_count() != 0) write_bloom_function();
    write_line("__kernel void {}(__global const uint* restrict tables,", kKernelName);
    write_line("    __global const uint* restrict high_rows, __global uint* restrict output,");
    write_line("    __constant uint* restrict arguments) {{");
    write_line("const uint thread = get_global_id(0);");
    write_line("if (thread >= {}) return;", read_argument(argument::kThreadCount));
    outer_values_ = write_program(plan_.outer, write_outer_words());
    for (std::size_t i = 0; i < plan_.get_prefilter_word_count(); ++i) {
      write_line("const uint mask{} = thread == {} ? {} : {};", i,
                 read_argument(argument::kPlantedThread),
                 read_argument(argument::kPlantedMasks + i), read_argument(argument::kMasks + i));
    }

    write_line("for (uint inner = 0; inner < {}; inner += {}) {{",
               read_argument(argument::kInnerRowCount), plan_.chain_count);
    write_line("__global const uint* row = tables + inner * {};", plan_.inner_row_size);
    Names words = write_program(plan_.head, {});
    if (plan_.middle) words = write_tail_loop(words);
    if (plan_.last) words = write_program(*plan_.last, words);
    words = write_prefilter_words(words);
    for (std::size_t chain = 0; chain < plan_.chain_count; ++chain) {
      write_prefilter(chain, std::span(words).subspan(chain * plan_.get_prefilter_word_count(),
                                                      plan_.get_prefilter_word_count()));
    }
    write_line("}}\n}}");
    return std::move(source_);
  }

 private:
  std::string read_argument(std::size_t index) override {
    return std::format("arguments[{}]", index);
  }

  std::string read_row(std::size_t slot) override { return std::format("row[{}]", slot); }

  std::string write_operation(const Program& program, Id id, const Names& operands) override {
    const Node& node = program[id];
    if (node.op == Op::funnel) {
      return define(
          std::format("{} << {} | {} >> {}", operands[0], node.imm, operands[1], 32 - node.imm));
    }
    if (node.op == Op::add_carry)
      return define(std::format("{0} + ({1} + {2} < {1})", operands[0], operands[1], operands[2]));
    const std::string second = is_shift(node.op) ? std::format("{}U", node.imm) : operands[1];
    if (node.op == Op::rotl) return define(std::format("rotate({}, {})", operands[0], second));
    return define(std::format("{} {} {}", operands[0], get_operator(node.op), second));
  }

  static std::string_view get_operator(Op op) {
    switch (op) {
      case Op::shl:
        return "<<";
      case Op::shr:
        return ">>";
      case Op::add:
        return "+";
      case Op::bit_and:
        return "&";
      case Op::bit_or:
        return "|";
      case Op::bit_xor:
      case Op::join:
        return "^";
      default:
        throw std::logic_error("generate_opencl: unsupported operation");
    }
  }

  std::string define(std::string_view expression) {
    std::string name = std::format("v{}", variable_count_++);
    write_line("uint {} = {};", name, expression);
    return name;
  }

  Names write_outer_words() {
    const std::size_t count = plan_.outer_word_count;
    const std::string low_row_count = read_argument(argument::kLowRowCount);
    write_line("const uint number = {} + thread;", read_argument(argument::kFirstLowRow));
    write_line("const uint low = {} + number % {} * {};", read_argument(argument::kLowRowsOffset),
               low_row_count, count);
    write_line("const uint high = number / {} * {};", low_row_count, count);
    Names words;
    for (std::size_t i = 0; i < count; ++i)
      words.push_back(define(std::format("tables[low + {0}] ^ high_rows[high + {0}]", i)));
    return words;
  }

  Names write_tail_loop(Names state) {
    for (std::string& word : state) word = define(word);
    write_line("row = tables + {};", read_argument(argument::kTailRowsOffset));
    write_line("for (uint block = 0; block < {}; ++block, row += {}) {{",
               read_argument(argument::kTailRowCount), plan_.tail_row_size);
    const Names next = write_program(*plan_.middle, state);
    for (std::size_t i = 0; i < state.size(); ++i) write_line("{} = {};", state[i], next[i]);
    write_line("}}");
    return state;
  }

  void write_bloom_function() {
    const BloomFilter& bloom = plan_.condition->bloom;
    write_line("uint look_up_key(__global const uint* bloom, uint low, uint high) {{\nuint index;");
    for (std::size_t level = 0; level < bloom.level_count; ++level) {
      const std::uint64_t multiplier = BloomFilter::kMultipliers[level];
      write_line("index = (mul_hi(low, {0:#x}U) + low * {1:#x}U + high * {0:#x}U) >> {2};",
                 multiplier & 0xffff'ffff, multiplier >> 32, 32 - bloom.index_bits);
      write_line("if ((bloom[{} + index / 32] >> index % 32 & 1) == 0) return 0;",
                 level * bloom.get_level_word_count());
    }
    write_line("return {};\n}}", kPatternFlag);
  }

  std::string write_flags(const Names& inputs) override {
    const Names outputs = write_program(plan_.condition->program, inputs);
    std::string flags = define(outputs[0]);
    for (std::size_t i = 1; i < outputs.size(); i += 2) {
      write_line("{} |= look_up_key(tables + {}, {}, {});", flags,
                 read_argument(argument::kBloomOffset), outputs[i], outputs[i + 1]);
    }
    return flags;
  }

  void write_prefilter(std::size_t chain, std::span<const std::string> words) {
    std::string mismatch = "0";
    for (std::size_t i = 0; i < words.size(); ++i) {
      mismatch +=
          std::format(" | (({} ^ {}) & mask{})", words[i], read_argument(argument::kValues + i), i);
    }
    write_line("if (({}) == 0) {{", mismatch);
    write_line("const uint index = atomic_inc(output);");
    write_line("if (index < {}) {{", read_argument(argument::kCapacity));
    write_line("__global uint* record = output + 1 + index * {};",
               argument::kRecordHeaderSize + words.size());
    write_line("record[0] = thread;\nrecord[1] = inner + {};", chain);
    for (std::size_t i = 0; i < words.size(); ++i)
      write_line("record[{}] = {};", argument::kRecordHeaderSize + i, words[i]);
    write_line("}}\n}}");
  }

  std::size_t variable_count_ = 0;
};

}  // namespace

std::string generate_opencl(const GpuPlan& plan) { return OpenclWriter(plan).write_kernel(); }

}  // namespace minsalt::detail
