#include "compiler/trace.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "compiler/interpreter.hpp"
#include "hashes/hashes.hpp"

namespace minsalt::detail {
namespace {

// Clears the bits of a node above `word_bytes`.
Id zero_extend(Program& program, Id id, std::size_t word_bytes) {
  if (8 * word_bytes == program.bits) return id;
  return program.binary(Op::bit_and, id, program.constant(0xffff'ffff));
}

// A 32-bit word in a 64-bit program has an undefined high half, which only shifts could expose.
Id shift_narrow_word(Program& program, Op op, Id id, std::uint64_t count) {
  const Id low = zero_extend(program, id, 4);
  if (op == Op::shr) return program.shift(Op::shr, low, count);
  // All rotations of a word share this copy of it in both halves.
  const Id doubled = program.binary(Op::join, program.shift(Op::shl, id, 32), low);
  return program.shift(Op::shr, doubled, 32 - count);
}

// A node of a program, or a constant. The rounds make constants with no program at hand, so one
// becomes a node only when it meets another.
template <class Word>
struct Traced {
  static constexpr unsigned kWordBits = 8 * sizeof(Word);

  Program* program = nullptr;
  std::uint64_t id_or_value = 0;

  Traced() = default;
  explicit Traced(Word value) : id_or_value(value) {}
  Traced(Program& owner, Id id) : program(&owner), id_or_value(id) {}

  Id in(Program& owner) const {
    if (program) return static_cast<Id>(id_or_value);
    // The passes recognize a complement by the program's own all-ones word.
    return owner.constant(id_or_value == ~Word{0} ? owner.ones() : id_or_value);
  }

  // Not inlined, since the rounds call it from thousands of places.
  [[gnu::noinline]] Traced apply(Op op, const Traced& other, std::uint64_t imm = 0) const {
    Program* owner = program ? program : other.program;
    if (!owner)
      return Traced(
          static_cast<Word>(evaluate(op, {id_or_value, other.id_or_value}, imm, kWordBits)));
    const Id first = in(*owner);
    if (!is_shift(op)) return {*owner, owner->binary(op, first, other.in(*owner))};
    return {*owner, owner->bits == kWordBits ? owner->shift(op, first, imm)
                                             : shift_narrow_word(*owner, op, first, imm)};
  }

  Traced operator+(const Traced& other) const { return apply(Op::add, other); }
  Traced operator&(const Traced& other) const { return apply(Op::bit_and, other); }
  Traced operator|(const Traced& other) const { return apply(Op::bit_or, other); }
  Traced operator^(const Traced& other) const { return apply(Op::bit_xor, other); }
  Traced operator~() const { return apply(Op::bit_xor, Traced(~Word{0})); }
};

template <int kBits, class Word>
Traced<Word> rotl(const Traced<Word>& a) {
  return a.apply(Op::rotl, {}, kBits);
}

template <int kBits, class Word>
Traced<Word> shr(const Traced<Word>& a) {
  return a.apply(Op::shr, {}, kBits);
}

using Ids = std::vector<Id>;

template <class H>
void trace_compression(Program& program, Ids& state_ids, std::span<const Id> block_ids) {
  using W = Traced<typename H::Word>;
  State<H, W> state;
  Block<H, W> block;
  for (std::size_t i = 0; i < state.size(); ++i) state[i] = {program, state_ids[i]};
  for (std::size_t i = 0; i < block.size(); ++i) block[i] = {program, block_ids[i]};
  H::compress(state, block);
  for (std::size_t i = 0; i < state.size(); ++i) state_ids[i] = state[i].in(program);
}

// Returns the state after the blocks `words`.
Ids trace_blocks(Program& program, const HashShape& shape, Ids state, std::span<const Id> words) {
  static constexpr auto kTracers = map_hashes([]<class H>(H) { return &trace_compression<H>; });
  for (; !words.empty(); words = words.subspan(shape.block_words))
    kTracers[shape.index](program, state, words);
  for (Id& word : state) word = zero_extend(program, word, shape.word_bytes);
  return state;
}

Program make_program(std::size_t word_bytes) {
  Program program{static_cast<unsigned>(8 * word_bytes)};
  program.nodes.reserve(4096);
  return program;
}

Ids make_constants(Program& program, std::span<const std::uint64_t> values, std::size_t count) {
  Ids ids;
  for (const std::uint64_t value : values.first(count)) ids.push_back(program.constant(value));
  return ids;
}

Ids make_inputs(Program& program, ValueStage stage, std::size_t count) {
  Ids ids;
  for (std::size_t slot = 0; slot < count; ++slot) ids.push_back(program.input(stage, slot));
  return ids;
}

// `word` is zero-extended from `word_bytes`.
Id trace_move(Program& program, const BitFieldMove& move, Id word, std::size_t word_bytes) {
  const Op op = move.shift < 0 ? Op::shr : Op::shl;
  const auto count = static_cast<unsigned>(std::abs(move.shift));
  const Id shifted = program.shift(op, word, count);
  const std::uint64_t possible_bits =
      evaluate(op, {~std::uint64_t{0} >> (64 - 8 * word_bytes)}, count, program.bits);
  if (possible_bits == move.mask) return shifted;
  return program.binary(Op::bit_and, shifted, program.constant(move.mask));
}

// Runs the later stages on the first one's final `state`, and sets the program's outputs.
void trace_later_stages(Program& program, const Layout& layout, Ids state,
                        std::span<const unsigned> digest_words) {
  std::size_t word_bytes = layout.shape.word_bytes;
  for (const StageLayout& stage : layout.stages) {
    const HashShape& shape = stage.shape;
    Ids words = make_constants(program, stage.head, stage.head_blocks * shape.block_words);
    for (const BitFieldMove& move : stage.moves) {
      words[move.target] = program.binary(
          Op::join, words[move.target], trace_move(program, move, state[move.source], word_bytes));
    }
    for (std::size_t i = 0; i < stage.tail.size() / shape.word_bytes; ++i)
      words.push_back(program.constant(load_word(stage.tail, i, shape)));
    state = trace_blocks(program, shape,
                         make_constants(program, stage.midstate.words, shape.state_words), words);
    word_bytes = shape.word_bytes;
  }
  for (const unsigned word : digest_words) program.outputs.push_back(state[word]);
}

Id input_if_listed(Program& program, ValueStage stage, std::span<const std::size_t> words,
                   std::size_t word) {
  const auto found = std::ranges::find(words, word);
  return found == words.end()
             ? kNoId
             : program.input(stage, static_cast<std::size_t>(found - words.begin()));
}

}  // namespace

Program trace_head(const Layout& layout, std::size_t inner_digits,
                   std::span<const unsigned> digest_words) {
  const std::vector<std::size_t> inner = layout.words_of(0, inner_digits);
  const std::vector<std::size_t> outer = layout.words_of(inner_digits, layout.digits.size());
  Program program = make_program(layout.get_max_word_bytes());
  Ids state = make_constants(program, layout.midstate.words, layout.shape.state_words);
  Ids words;
  for (std::size_t i = 0; i < layout.head_blocks * layout.shape.block_words; ++i) {
    Id rest = input_if_listed(program, ValueStage::outer, outer, i);
    if (rest == kNoId) rest = program.constant(layout.head[i]);
    words.push_back(
        program.combine(Op::join, input_if_listed(program, ValueStage::table, inner, i), rest));
  }
  state = trace_blocks(program, layout.shape, std::move(state), words);
  if (layout.tail.empty()) {
    trace_later_stages(program, layout, std::move(state), digest_words);
  } else {
    program.outputs = std::move(state);
  }
  return program;
}

Program trace_block(const HashShape& shape, std::size_t word_bytes) {
  Program program = make_program(word_bytes);
  Ids state = make_inputs(program, ValueStage::vector, shape.state_words);
  const Ids words = make_inputs(program, ValueStage::outer, shape.block_words);
  program.outputs = trace_blocks(program, shape, std::move(state), words);
  return program;
}

Program trace_last_block(const Layout& layout, std::span<const unsigned> digest_words) {
  Program program = trace_block(layout.shape, layout.get_max_word_bytes());
  trace_later_stages(program, layout, std::exchange(program.outputs, {}), digest_words);
  return program;
}

}  // namespace minsalt::detail
