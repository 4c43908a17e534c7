#include <algorithm>
#include <map>
#include <stdexcept>

#include "gpu/assign_multiplier.hpp"
#include "gpu/generators.hpp"
#include "gpu/source_writer.hpp"

namespace minsalt::detail {
namespace {

class PtxWriter final : SourceWriter {
 public:
  PtxWriter(const GpuPlan& plan, const KernelTarget& target)
      : SourceWriter(plan), target_(target) {}

  std::string write_kernel() && {
    write_prologue();
    outer_values_ = write_stage(plan_.outer, write_outer_words());
    write_line("setp.eq.u32 %condition, %thread, {};", read_argument(argument::kPlantedThread));
    for (std::size_t i = 0; i < plan_.get_prefilter_word_count(); ++i) {
      masks_.push_back(define("selp.b32", {read_argument(argument::kPlantedMasks + i),
                                           read_argument(argument::kMasks + i), "%condition"}));
    }

    write_line("mov.u32 %inner, 0;\nmov.u64 %inner_row, %tables;\nINNER_LOOP:");
    write_line(".pragma \"nounroll\";");
    row_address_ = "%inner_row";
    Names words = write_stage(plan_.head, {});
    if (plan_.middle) words = write_tail_loop(words);
    if (plan_.last) words = write_stage(*plan_.last, words);
    write_prefilter(write_prefilter_words(words));
    write_line("add.u64 %inner_row, %inner_row, {};", 4 * plan_.chain_count * plan_.inner_row_size);
    write_line("add.u32 %inner, %inner, {};", plan_.chain_count);
    write_line("setp.lt.u32 %condition, %inner, {};", read_argument(argument::kInnerRowCount));
    write_line("@%condition bra.uni INNER_LOOP;\nret;\n}}");
    return format_declarations() + source_;
  }

 private:
  std::string format_declarations() const {
    return std::format(
        ".version 6.0\n.target sm_50\n.address_size 64\n"
        ".visible .entry {}(.param .u64 tables, .param .u64 high_rows, .param .u64 output,\n"
        "    .param .align 4 .b8 arguments[{}])\n.maxntid {}, 1, 1\n{{\n"
        ".reg .pred %condition, %any_match, %match<{}>;\n"
        ".reg .b32 %thread, %inner, %block, %r<{}>;\n"
        ".reg .b64 %tables, %high_rows, %output, %inner_row, %tail_row, %address, %product;\n"
        ".reg .b64 %augend, %addend;\n",
        kKernelName, 4 * (argument::kConstants + plan_.constants.size()), kThreadsPerBlock,
        plan_.chain_count, register_count_);
  }

  std::string allocate_register() { return std::format("%r{}", register_count_++); }

  // Writes `opcode result, operands...`, and returns the result's register.
  std::string define(std::string_view opcode, const Names& operands) {
    std::string result = allocate_register();
    source_ += std::format("{} {}", opcode, result);
    for (const std::string& operand : operands) source_ += ", " + operand;
    source_ += ";\n";
    return result;
  }

  std::string read_argument(std::size_t index) override {
    return define("ld.param.u32", {std::format("[arguments+{}]", 4 * index)});
  }

  std::string read_row(std::size_t slot) override {
    const std::size_t first = slot - slot % kRowAlignment;
    if (!row_words_.contains(slot)) {
      for (std::size_t i = 0; i < kRowAlignment; ++i) row_words_[first + i] = allocate_register();
      write_line("ld.global.nc.v4.u32 {{{}, {}, {}, {}}}, [{}+{}];", row_words_[first],
                 row_words_[first + 1], row_words_[first + 2], row_words_[first + 3], row_address_,
                 4 * first);
    }
    return row_words_[slot];
  }

  Names write_stage(const Program& program, const Names& inputs) {
    uses_multiplier_ = assign_multiplier(program, target_);
    row_words_.clear();
    addends_.clear();
    low_sums_.clear();
    return write_program(program, inputs);
  }

  std::string write_operation(const Program& program, Id id, const Names& operands) override {
    const Node& node = program[id];
    if (node.op == Op::add_carry) return write_wide_addition(program, id, operands);
    if (node.op == Op::add) {
      const auto low_sum = low_sums_.find(std::minmax(node.in[0], node.in[1]));
      if (low_sum != low_sums_.end()) return low_sum->second;
      addends_[id] = operands;
    }
    if (uses_multiplier_[id]) return write_multiplication(node, operands);
    const std::string immediate = std::to_string(node.imm);
    switch (node.op) {
      case Op::rotl:
        return define("shf.l.wrap.b32", {operands[0], operands[0], immediate});
      case Op::funnel:
        return define("shf.l.wrap.b32", {operands[1], operands[0], immediate});
      case Op::shl:
        return define("shl.b32", {operands[0], immediate});
      case Op::shr:
        return define("shr.u32", {operands[0], immediate});
      case Op::add:
        return define("add.u32", operands);
      case Op::bit_and:
        return define("and.b32", operands);
      case Op::bit_or:
        return define("or.b32", operands);
      case Op::bit_xor:
      case Op::join:
        return define("xor.b32", operands);
      case Op::ternary:
        return define("lop3.b32", {operands[0], operands[1], operands[2], immediate});
      default:
        throw std::logic_error("generate_ptx: unsupported operation");
    }
  }

  // ptxas merges chains of 64-bit additions into three-operand ones, so this restores the addition
  // that split_words() took apart. The sum of the high halves alone is then dead code.
  std::string write_wide_addition(const Program& program, Id id, const Names& operands) {
    const auto [high_sum, low_a, low_b] = program[id].in;
    const auto found = addends_.find(high_sum);
    const Names high = found == addends_.end() ? Names{operands[0], "0"} : found->second;
    write_line("mov.b64 %augend, {{{}, {}}};", operands[1], high[0]);
    write_line("mov.b64 %addend, {{{}, {}}};", operands[2], high[1]);
    const std::string& low = low_sums_[std::minmax(low_a, low_b)] = allocate_register();
    std::string result = allocate_register();
    write_line("add.u64 %augend, %augend, %addend;\nmov.b64 {{{}, {}}}, %augend;", low, result);
    return result;
  }

  std::string write_multiplication(const Node& node, const Names& operands) {
    const std::string& value = operands[0];
    const auto read_power = [&](std::size_t exponent) {
      return read_argument(argument::kPowersOfTwo + exponent);
    };
    if (node.op == Op::shl) return define("mul.lo.u32", {value, read_power(node.imm)});
    if (node.op == Op::shr) return define("mul.hi.u32", {value, read_power(32 - node.imm)});
    if (node.op != Op::rotl) return define("mad.lo.u32", {value, read_power(0), operands[1]});
    const std::string power = read_power(node.imm);
    return define("mad.lo.u32", {value, power, define("mul.hi.u32", {value, power})});
  }

  void write_prologue() {
    for (const std::string_view buffer : {"tables", "high_rows", "output"})
      write_line("ld.param.u64 %{0}, [{0}];\ncvta.to.global.u64 %{0}, %{0};", buffer);
    const Names index{define("mov.u32", {"%ctaid.x"}), define("mov.u32", {"%ntid.x"}),
                      define("mov.u32", {"%tid.x"})};
    write_line("mad.lo.u32 %thread, {}, {}, {};", index[0], index[1], index[2]);
    write_line("setp.ge.u32 %condition, %thread, {};", read_argument(argument::kThreadCount));
    write_line("@%condition ret;");
  }

  // Loads the `outer_word_count` words at `buffer[offset + row * outer_word_count]`.
  Names write_row_loads(std::string_view buffer, const std::string& offset,
                        const std::string& row) {
    write_line("mad.wide.u32 %address, {}, 4, {};",
               define("mad.lo.u32", {row, std::to_string(plan_.outer_word_count), offset}), buffer);
    Names words;
    for (std::size_t i = 0; i < plan_.outer_word_count; ++i)
      words.push_back(define("ld.global.nc.u32", {std::format("[%address+{}]", 4 * i)}));
    return words;
  }

  Names write_outer_words() {
    const Names division{define("add.u32", {"%thread", read_argument(argument::kFirstLowRow)}),
                         read_argument(argument::kLowRowCount)};
    const Names high = write_row_loads("%high_rows", "0", define("div.u32", division));
    const std::string low_rows_offset = read_argument(argument::kLowRowsOffset);
    Names words = write_row_loads("%tables", low_rows_offset, define("rem.u32", division));
    for (std::size_t i = 0; i < words.size(); ++i)
      words[i] = define("xor.b32", {words[i], high[i]});
    return words;
  }

  Names write_tail_loop(Names state) {
    for (std::string& word : state) word = define("mov.b32", {word});
    write_line("mad.wide.u32 %tail_row, {}, 4, %tables;", read_argument(argument::kTailRowsOffset));
    write_line("mov.u32 %block, {};", read_argument(argument::kTailRowCount));
    write_line("TAIL_LOOP:\n.pragma \"nounroll\";");
    row_address_ = "%tail_row";
    const Names next = write_stage(*plan_.middle, state);
    for (std::size_t i = 0; i < state.size(); ++i) write_line("mov.b32 {}, {};", state[i], next[i]);
    write_line("add.u64 %tail_row, %tail_row, {};", 4 * plan_.tail_row_size);
    write_line("sub.u32 %block, %block, 1;\nsetp.ne.u32 %condition, %block, 0;");
    write_line("@%condition bra.uni TAIL_LOOP;");
    return state;
  }

  std::string write_flags(const Names& inputs) override {
    const Names outputs = write_stage(plan_.condition->program, inputs);
    const std::string flags = define("mov.b32", {outputs[0]});
    for (std::size_t i = 1; i < outputs.size(); i += 2)
      write_bloom_lookup(outputs[i], outputs[i + 1], flags);
    return flags;
  }

  // Sets kPatternFlag in `flags` if every level has the bit of the key with these halves.
  void write_bloom_lookup(const std::string& low, const std::string& high,
                          const std::string& flags) {
    const BloomFilter& bloom = plan_.condition->bloom;
    const std::string label = std::format("ABSENT{}", register_count_);
    for (std::size_t level = 0; level < bloom.level_count; ++level) {
      const std::string multiplier_low =
          std::to_string(BloomFilter::kMultipliers[level] & 0xffff'ffff);
      const std::string multiplier_high = std::to_string(BloomFilter::kMultipliers[level] >> 32);
      std::string hash = define("mul.hi.u32", {low, multiplier_low});
      hash = define("mad.lo.u32", {low, multiplier_high, hash});
      hash = define("mad.lo.u32", {high, multiplier_low, hash});
      const std::string index = define("shr.u32", {hash, std::to_string(32 - bloom.index_bits)});
      write_line("mad.wide.u32 %address, {}, 4, %tables;",
                 define("add.u32",
                        {define("shr.u32", {index, "5"}), read_argument(argument::kBloomOffset)}));
      const std::string word =
          define("ld.global.nc.u32",
                 {std::format("[%address+{}]", 4 * level * bloom.get_level_word_count())});
      const std::string shifted = define("shr.u32", {word, define("and.b32", {index, "31"})});
      write_line("setp.eq.u32 %condition, {}, 0;", define("and.b32", {shifted, "1"}));
      write_line("@%condition bra {};", label);
    }
    write_line("or.b32 {0}, {0}, {1};\n{2}:", flags, kPatternFlag, label);
  }

  // All chains share one branch, since candidates are rare.
  void write_prefilter(std::span<const std::string> words) {
    const std::size_t count = plan_.get_prefilter_word_count();
    for (std::size_t chain = 0; chain < plan_.chain_count; ++chain) {
      std::string mismatch;
      for (std::size_t i = 0; i < count; ++i) {
        // Not lop3: ptxas 13.0 and 13.3 crash on a lop3 whose result is compared with zero.
        const std::string difference =
            define("xor.b32", {words[chain * count + i], read_argument(argument::kValues + i)});
        const std::string bits = define("and.b32", {difference, masks_[i]});
        mismatch = i == 0 ? bits : define("or.b32", {mismatch, bits});
      }
      write_line("setp.eq.u32 %match{}, {}, 0;", chain, mismatch);
      write_line("or.pred %any_match, {}, %match{};", chain == 0 ? "%match0" : "%any_match", chain);
    }
    write_line("@!%any_match bra CHAIN{};", plan_.chain_count);
    for (std::size_t chain = 0; chain < plan_.chain_count; ++chain)
      write_append(chain, words.subspan(chain * count, count));
  }

  void write_append(std::size_t chain, std::span<const std::string> words) {
    write_line("@!%match{} bra CHAIN{};", chain, chain + 1);
    const std::string index = define("atom.global.inc.u32", {"[%output]", "0xffffffff"});
    write_line("setp.ge.u32 %condition, {}, {};", index, read_argument(argument::kCapacity));
    write_line("@%condition bra CHAIN{};", chain + 1);
    Names record{"%thread", define("add.u32", {"%inner", std::to_string(chain)})};
    record.append_range(words);
    write_line("mad.wide.u32 %address, {}, {}, %output;", index, 4 * record.size());
    for (std::size_t i = 0; i < record.size(); ++i)
      write_line("st.global.u32 [%address+{}], {};", 4 * (1 + i), record[i]);
    write_line("CHAIN{}:", chain + 1);
  }

  const KernelTarget& target_;
  std::size_t register_count_ = 0;
  Names masks_;
  // The remaining members describe the program that is being written.
  std::vector<bool> uses_multiplier_;
  std::string_view row_address_;
  std::map<std::size_t, std::string> row_words_;
  // The operands of each addition, and the low half of each 64-bit one by its operands.
  std::map<Id, Names> addends_;
  std::map<std::pair<Id, Id>, std::string> low_sums_;
};

}  // namespace

std::string generate_ptx(const GpuPlan& plan, const KernelTarget& target) {
  return PtxWriter(plan, target).write_kernel();
}

}  // namespace minsalt::detail
