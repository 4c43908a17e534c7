#include "x86/emitters.hpp"

#include <xbyak/xbyak.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "layout/rows.hpp"
#include "x86/code_pages.hpp"

namespace minsalt::detail {
namespace {

using Kind = Operand::Kind;
using Bytes = std::vector<std::uint8_t>;

constexpr Machine kAvx512{
    .vector_bytes = 64, .registers = 32, .ternary = true, .any_memory_operand = true};
// Processors without AVX-512 have one-cycle vector operations and a smaller cache of decoded
// instructions. On Zen 3, Zen 5's timing halves the rates of MD5 and Keccak.
constexpr Machine kAvx2{.vector_bytes = 32,
                        .registers = 16,
                        .rotate_unit = 8,
                        .latency = 1,
                        .longest_loop = 2100,
                        .single_chain_window = 16};

// Writes a System V function that takes a Routine's arguments in order, then a pointer to its
// constants.
class Assembler : private Xbyak::CodeGenerator {
 public:
  Assembler(const Machine& machine, unsigned bits, std::span<std::uint8_t> space)
      : CodeGenerator(space.size(), space.data()), machine_(machine), word_bytes_(bits / 8) {}

  void write(const Listing& listing) {
    const auto bytes = [&](std::size_t vectors) {
      return static_cast<std::uint32_t>(vectors * machine_.vector_bytes);
    };
    push(rbp);
    mov(rbp, rsp);
    and_(rsp, ~std::uint32_t{63});
    sub(rsp, bytes(listing.spill_slots));
    align(64);
    Xbyak::Label again;
    L(again);

    for (std::size_t i = 0; i < listing.instructions.size(); ++i) {
      write(listing.instructions[i]);
      if (i % kHop == kHop - 1) hop();
    }
    add(rdi, bytes(listing.input_steps.table));
    add(rsi, bytes(listing.input_steps.vector));
    add(rcx, bytes(listing.output_step));
    dec(r8);
    jnz(again, T_NEAR);
    vzeroupper();
    leave();
    ret();
  }

  const Bytes& constants() const { return constants_; }

 private:
  // Long straight-line code on Zen 5 sometimes runs at the decoder's pace, half of the usual one,
  // though it fits in the cache of decoded instructions. A taken jump now and then prevents that,
  // and adds 4% even where it does not happen.
  static constexpr std::size_t kHop = 64;

  void hop() {
    Xbyak::Label next;
    jmp(next, T_SHORT);
    align(64);
    L(next);
  }

  bool avx512() const { return machine_.ternary; }
  bool narrow() const { return word_bytes_ == 4; }

  Xbyak::Xmm reg(Operand operand) const {
    const int index = static_cast<int>(operand.index);
    return avx512() ? Xbyak::Xmm(Xbyak::Zmm(index)) : Xbyak::Xmm(Xbyak::Ymm(index));
  }

  // AVX-512 spreads a word over the lanes as it reads it. AVX2 needs the whole vector.
  std::size_t constant_offset(std::uint64_t value) {
    const auto [entry, fresh] = offsets_.try_emplace(value, constants_.size());
    for (std::size_t i = 0; fresh && i < (avx512() ? word_bytes_ : machine_.vector_bytes); ++i) {
      constants_.push_back(static_cast<std::uint8_t>(value >> 8 * (i % word_bytes_)));
    }
    return entry->second;
  }

  // The control for vpshufb that rotates each word by whole bytes.
  std::size_t rotation_offset(std::size_t bytes) {
    const auto [entry, fresh] = rotations_.try_emplace(bytes, constants_.size());
    for (std::size_t i = 0; fresh && i < machine_.vector_bytes; ++i) {
      constants_.push_back(
          static_cast<std::uint8_t>((i - i % word_bytes_ + (i - bytes) % word_bytes_) % 16));
    }
    return entry->second;
  }

  Xbyak::RegExp address(Operand operand) {
    const std::size_t offset = operand.index * machine_.vector_bytes;
    switch (operand.kind) {
      case Kind::table:
        return rdi + offset;
      case Kind::row_in:
        return rsi + offset;
      case Kind::broadcast:
        return rdx + offset;
      case Kind::row_out:
        return rcx + offset;
      case Kind::spill:
        return rsp + offset;
      case Kind::constant:
        return r9 + constant_offset(operand.index);
      default:
        throw std::logic_error("not a memory operand");
    }
  }

  bool one_word(Operand operand) const {
    return operand.kind == Kind::broadcast || (operand.kind == Kind::constant && avx512());
  }

  void write(const Instruction& instruction) {
    const Operand last = instruction.from.at(arity(instruction.op) - 1);
    if (instruction.op == Op::copy) {
      copy(instruction.to, last);
    } else if (last.in_register()) {
      compute(instruction, reg(last));
    } else {
      compute(instruction, (one_word(last) ? ptr_b : ptr)[address(last)]);
    }
  }

  void copy(Operand to, Operand from) {
    if (!to.in_register()) {
      vmovups(ptr[address(to)], reg(from));
    } else if (from.in_register()) {
      vmovaps(reg(to), reg(from));
    } else if (!one_word(from)) {
      vmovups(reg(to), ptr[address(from)]);
    } else {
      narrow() ? vpbroadcastd(reg(to), ptr[address(from)])
               : vpbroadcastq(reg(to), ptr[address(from)]);
    }
  }

  // AVX-512 has each logic instruction once for each word size, where AVX2 has one.
  void compute(const Instruction& instruction, const Xbyak::Operand& last) {
    const Xbyak::Xmm to = reg(instruction.to);
    const auto imm = static_cast<std::uint8_t>(instruction.imm);
    const std::size_t count = arity(instruction.op);
    const Xbyak::Xmm a = count > 1 ? reg(instruction.from[count - 2]) : to;
    using Binary =
        void (CodeGenerator::*)(const Xbyak::Xmm&, const Xbyak::Xmm&, const Xbyak::Operand&);
    const auto logic = [&](Binary avx2, Binary dwords, Binary qwords) {
      const Binary sized = narrow() ? dwords : qwords;
      (this->*(avx512() ? sized : avx2))(to, a, last);
    };
    switch (instruction.op) {
      case Op::add:
        narrow() ? vpaddd(to, a, last) : vpaddq(to, a, last);
        break;
      case Op::bit_and:
        logic(&Assembler::vpand, &Assembler::vpandd, &Assembler::vpandq);
        break;
      case Op::bit_or:
        logic(&Assembler::vpor, &Assembler::vpord, &Assembler::vporq);
        break;
      case Op::and_not:
        logic(&Assembler::vpandn, &Assembler::vpandnd, &Assembler::vpandnq);
        break;
      case Op::join:
      case Op::bit_xor:
        logic(&Assembler::vpxor, &Assembler::vpxord, &Assembler::vpxorq);
        break;
      case Op::ternary:
        narrow() ? vpternlogd(to, a, last, imm) : vpternlogq(to, a, last, imm);
        break;
      case Op::shl:
        narrow() ? vpslld(to, last, imm) : vpsllq(to, last, imm);
        break;
      case Op::shr:
        narrow() ? vpsrld(to, last, imm) : vpsrlq(to, last, imm);
        break;
      case Op::rotl:
        if (avx512()) {
          narrow() ? vprold(to, last, imm) : vprolq(to, last, imm);
        } else if (imm == 32) {
          vpshufd(to, last, 0xb1);  // Unlike vpshufb, it loads no control vector.
        } else {
          vpshufb(to, reg(instruction.from[0]), ptr[r9 + rotation_offset(imm / 8U)]);
        }
        break;
      default:
        throw std::logic_error("not an instruction");
    }
  }

  const Machine& machine_;
  std::size_t word_bytes_;
  Bytes constants_;
  std::map<std::uint64_t, std::size_t> offsets_;
  std::map<std::size_t, std::size_t> rotations_;
};

class X86Routine final : public Routine {
 public:
  // An instruction has at most 11 bytes, and its share of a hop is one more.
  X86Routine(const Machine& machine, const Listing& listing)
      : code_(16 * listing.instructions.size() + 256) {
    Assembler assembler(machine, listing.bits, code_.writable());
    assembler.write(listing);
    constants_ = Rows({1, assembler.constants().size(), 1}, 1);
    std::ranges::copy(assembler.constants(), reinterpret_cast<std::uint8_t*>(constants_.row(0)));
    entry_ = reinterpret_cast<Entry>(code_.seal());
  }

  void run(const Arguments& a) const override {
    entry_(a.table, a.in, a.broadcast, a.out, a.times, constants_.row(0));
  }

 private:
  using Entry = void (*)(const std::byte*, const std::byte*, const std::byte*, std::byte*,
                         std::size_t, const std::byte*);

  CodePages code_;
  Rows constants_;
  Entry entry_;
};

template <const Machine& kMachine>
std::unique_ptr<const Routine> emit(const Listing& listing) {
  return std::make_unique<X86Routine>(kMachine, listing);
}

}  // namespace

constinit const Emitter kAvx512Emitter{kAvx512, emit<kAvx512>};
constinit const Emitter kAvx2Emitter{kAvx2, emit<kAvx2>};

}  // namespace minsalt::detail
