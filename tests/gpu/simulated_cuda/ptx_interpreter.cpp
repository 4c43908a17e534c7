#include "ptx_interpreter.hpp"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <ranges>
#include <stdexcept>

namespace minsalt::test {

enum class PtxInterpreter::Opcode {
  move,
  add32,
  add64,
  subtract,
  divide,
  remainder,
  multiply_low,
  multiply_high,
  multiply_wide,
  multiply_add_low,
  multiply_add_wide,
  pack,
  unpack,
  bit_and,
  bit_or,
  bit_xor,
  lookup3,
  shift_left,
  shift_right,
  funnel_shift_left,
  select,
  equal,
  not_equal,
  less,
  greater_equal,
  load_parameter32,
  load_parameter64,
  load_global,
  store_global,
  increment_global,
  branch,
  exit,
};

namespace {

constexpr std::uint64_t kLow32 = 0xffff'ffff;

// Punctuation only separates tokens, so `[base+offset]` becomes two operands.
std::vector<std::string> split_tokens(std::string_view text) {
  constexpr std::string_view kSeparators = " \n,;{}[]()+";
  std::vector<std::string> tokens;
  for (std::size_t end = 0, begin = text.find_first_not_of(kSeparators);
       begin != std::string_view::npos; begin = text.find_first_not_of(kSeparators, end)) {
    end = text.find_first_of(kSeparators, begin);
    tokens.emplace_back(text.substr(begin, end - begin));
  }
  return tokens;
}

// Bit 4a + 2b + c of `table` is the result for the operand bits a, b and c.
std::uint64_t look_up_bits(std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t table) {
  const auto select = [](std::uint64_t bits, std::uint64_t if_one, std::uint64_t if_zero) {
    return (bits & if_one) | (~bits & if_zero);
  };
  const auto by_c = [&](unsigned row) {
    return select(c, -(table >> (row + 1) & 1), -(table >> row & 1));
  };
  return select(a, select(b, by_c(6), by_c(4)), select(b, by_c(2), by_c(0))) & kLow32;
}

}  // namespace

PtxInterpreter::PtxInterpreter(std::string_view source) {
  // Slot 0 is the guard of an instruction that has none.
  for (const char* token : {"0", "%ctaid.x", "%ntid.x", "%tid.x"}) find_slot(token);
  const std::size_t body = source.find('{');
  parse_parameters(source.substr(0, body));
  for (const auto line : source.substr(body) | std::views::split('\n'))
    parse_statement(std::string_view(line));
}

PtxInterpreter::Slot PtxInterpreter::find_slot(const std::string& token) {
  const auto [entry, is_new] = slots_.try_emplace(token, initial_values_.size());
  if (is_new)
    initial_values_.push_back(std::isdigit(token[0]) ? std::stoull(token, nullptr, 0)
                                                     : 0xdead'beef);
  return entry->second;
}

// A parameter's name stands for its offset among the parameters.
void PtxInterpreter::parse_parameters(std::string_view signature) {
  const std::vector<std::string> tokens = split_tokens(signature);
  std::size_t offset = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != ".u64" && tokens[i] != ".b8") continue;
    const Slot name = find_slot(tokens.at(i + 1));
    initial_values_[name] = offset;
    offset += parameter_sizes_.emplace_back(tokens[i] == ".u64" ? 8 : std::stoul(tokens.at(i + 2)));
  }
}

void PtxInterpreter::parse_statement(std::string_view line) {
  using enum Opcode;
  const std::vector<std::string> tokens = split_tokens(line);
  if (tokens.empty() || tokens[0] == ".reg" || tokens[0] == ".pragma") return;
  if (line.ends_with(':')) {
    const Slot label = find_slot(std::string(line.substr(0, line.size() - 1)));
    initial_values_[label] = instructions_.size();
    return;
  }
  static const auto* const opcodes =
      new std::map<std::string_view, Opcode>{{"mov.u32", move},
                                             {"mov.b32", move},
                                             {"mov.u64", move},
                                             {"cvta.to.global.u64", move},
                                             {"mov.b64", unpack},
                                             {"add.u32", add32},
                                             {"add.u64", add64},
                                             {"sub.u32", subtract},
                                             {"div.u32", divide},
                                             {"rem.u32", remainder},
                                             {"mul.lo.u32", multiply_low},
                                             {"mul.hi.u32", multiply_high},
                                             {"mul.wide.u32", multiply_wide},
                                             {"mad.lo.u32", multiply_add_low},
                                             {"mad.wide.u32", multiply_add_wide},
                                             {"and.b32", bit_and},
                                             {"or.b32", bit_or},
                                             {"or.pred", bit_or},
                                             {"xor.b32", bit_xor},
                                             {"lop3.b32", lookup3},
                                             {"shl.b32", shift_left},
                                             {"shr.u32", shift_right},
                                             {"shf.l.wrap.b32", funnel_shift_left},
                                             {"selp.b32", select},
                                             {"setp.eq.u32", equal},
                                             {"setp.ne.u32", not_equal},
                                             {"setp.lt.u32", less},
                                             {"setp.ge.u32", greater_equal},
                                             {"ld.param.u32", load_parameter32},
                                             {"ld.param.u64", load_parameter64},
                                             {"ld.global.nc.u32", load_global},
                                             {"ld.global.nc.v4.u32", load_global},
                                             {"st.global.u32", store_global},
                                             {"atom.global.inc.u32", increment_global},
                                             {"bra", branch},
                                             {"bra.uni", branch},
                                             {"ret", exit}};

  Instruction instruction;
  auto token = tokens.begin();
  if (token->starts_with('@')) {
    instruction.guard_value = !token->starts_with("@!");
    instruction.guard = find_slot(token->substr(token->find('%')));
    ++token;
  }
  const auto opcode = opcodes->find(*token);
  if (opcode == opcodes->end())
    throw std::runtime_error("unsupported statement: " + std::string(line));
  instruction.opcode = opcode->second;
  if (instruction.opcode == unpack && line.ends_with("};")) instruction.opcode = pack;
  while (++token != tokens.end()) instruction.operands.push_back(find_slot(*token));
  instructions_.push_back(std::move(instruction));
}

void PtxInterpreter::run_grid(unsigned block_count, unsigned block_size, void* const* parameters,
                              const AddressResolver& resolve) const {
  std::vector<std::byte> bytes;
  for (std::size_t i = 0; i < parameter_sizes_.size(); ++i)
    bytes.append_range(
        std::span(static_cast<const std::byte*>(parameters[i]), parameter_sizes_[i]));
  std::vector<std::uint64_t> values = initial_values_;
  for (std::uint64_t thread = 0; thread < std::uint64_t{block_count} * block_size; ++thread) {
    values[slots_.at("%ctaid.x")] = thread / block_size;
    values[slots_.at("%ntid.x")] = block_size;
    values[slots_.at("%tid.x")] = thread % block_size;
    run_thread(values, bytes, resolve);
  }
}

void PtxInterpreter::run_thread(std::span<std::uint64_t> values,
                                std::span<const std::byte> parameters,
                                const AddressResolver& resolve) const {
  const auto access_words = [&](std::uint64_t address, std::size_t word_count) {
    if (address % (4 * word_count) != 0) throw std::runtime_error("misaligned address");
    return reinterpret_cast<std::uint32_t*>(resolve(address, 4 * word_count));
  };
  const auto read_parameter = [&](std::uint64_t offset, std::size_t size) {
    if (offset + size > parameters.size()) throw std::runtime_error("read past the parameters");
    std::uint64_t value = 0;
    std::memcpy(&value, &parameters[offset], size);
    return value;
  };

  for (std::size_t next = 0;;) {
    const Instruction& instruction = instructions_.at(next++);
    if ((values[instruction.guard] != 0) != instruction.guard_value) continue;
    const auto x = [&](std::size_t index) -> std::uint64_t& {
      return values[instruction.operands[index]];
    };
    switch (instruction.opcode) {
      using enum Opcode;
        // clang-format off
      case move: x(0) = x(1); break;
      case add32: x(0) = (x(1) + x(2)) & kLow32; break;
      case add64: x(0) = x(1) + x(2); break;
      case subtract: x(0) = (x(1) - x(2)) & kLow32; break;
      case divide: x(0) = x(1) / x(2); break;
      case remainder: x(0) = x(1) % x(2); break;
      case multiply_low: x(0) = x(1) * x(2) & kLow32; break;
      case multiply_high: x(0) = x(1) * x(2) >> 32; break;
      case multiply_wide: x(0) = x(1) * x(2); break;
      case multiply_add_low: x(0) = (x(1) * x(2) + x(3)) & kLow32; break;
      case multiply_add_wide: x(0) = x(1) * x(2) + x(3); break;
      case pack: x(0) = x(2) << 32 | x(1); break;
      case unpack: x(0) = x(2) & kLow32; x(1) = x(2) >> 32; break;
      case bit_and: x(0) = x(1) & x(2); break;
      case bit_or: x(0) = x(1) | x(2); break;
      case bit_xor: x(0) = x(1) ^ x(2); break;
      case lookup3: x(0) = look_up_bits(x(1), x(2), x(3), x(4)); break;
      case shift_left: x(0) = x(1) << x(2) & kLow32; break;
      case shift_right: x(0) = x(1) >> x(2); break;
      case funnel_shift_left: x(0) = (x(2) << 32 | x(1)) << x(3) % 32 >> 32; break;
      case select: x(0) = x(3) != 0 ? x(1) : x(2); break;
      case equal: x(0) = x(1) == x(2); break;
      case not_equal: x(0) = x(1) != x(2); break;
      case less: x(0) = x(1) < x(2); break;
      case greater_equal: x(0) = x(1) >= x(2); break;
      case load_parameter32: x(0) = read_parameter(x(1) + x(2), 4); break;
      case load_parameter64: x(0) = read_parameter(x(1), 8); break;
      case store_global: *access_words(x(0) + x(1), 1) = static_cast<std::uint32_t>(x(2)); break;
      case branch: next = x(0); break;
      case exit: return;
      // clang-format on
      case increment_global: {
        std::uint32_t& word = *access_words(x(1), 1);
        x(0) = word;
        word = word >= x(2) ? 0 : word + 1;
        break;
      }
      case load_global: {
        const std::size_t count = instruction.operands.size() - 2;
        const std::uint32_t* words = access_words(x(count) + x(count + 1), count);
        for (std::size_t i = 0; i < count; ++i) x(i) = words[i];
        break;
      }
    }
  }
}

}  // namespace minsalt::test
