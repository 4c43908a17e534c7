#include "scan/condition_kernel.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "compiler/pipeline.hpp"
#include "portable/row_interpreter.hpp"

namespace minsalt::detail {
namespace {

// The keys of this many rows stay in the first-level cache until they are looked up.
constexpr std::size_t kScratchRowCount = 16;

// The bias in the word size of the program, at the start of a broadcast vector.
struct alignas(64) BiasOperand {
  BiasOperand(unsigned threshold, std::size_t word_bytes) {
    const std::uint32_t narrow = get_zero_byte_bias(threshold);
    const std::uint64_t wide = narrow;
    std::memcpy(bytes.data(), word_bytes == 4 ? static_cast<const void*>(&narrow) : &wide,
                word_bytes);
  }
  std::array<std::byte, 64> bytes{};
};

// Copies the flags of `row_count` rows of the program's outputs, and adds the Bloom filter's.
template <class Word>
void look_up_keys(const ConditionProgram& condition, const Rows& outputs, std::size_t row_count,
                  std::byte* flag_rows) {
  const BloomFilter bloom = condition.bloom;
  const std::span<const std::uint32_t> bloom_words = condition.bloom_words;
  const std::size_t lanes = outputs.format().lanes;
  const std::size_t key_count = condition.get_key_count();
  const auto* words = reinterpret_cast<const Word*>(outputs.row(0));
  auto* flags = reinterpret_cast<Word*>(flag_rows);
  for (std::size_t row = 0; row < row_count; ++row, flags += lanes) {
    for (std::size_t lane = 0; lane < lanes; ++lane) flags[lane] = words[lane];
    words += lanes;
    for (std::size_t i = 0; i < key_count; ++i, words += 8 / sizeof(Word) * lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        std::uint64_t key = words[lane];
        if constexpr (sizeof(Word) == 4) key |= std::uint64_t{words[lanes + lane]} << 32;
        if (bloom.may_contain(bloom_words, key)) flags[lane] |= kPatternFlag;
      }
    }
  }
}

}  // namespace

ConditionKernel::ConditionKernel(std::shared_ptr<const ConditionProgram> condition,
                                 Rows::Format words)
    : condition_(std::move(condition)),
      words_(words),
      routine_(make_row_interpreter(condition_->program, words)) {}

ConditionKernel::ConditionKernel(std::shared_ptr<const ConditionProgram> condition,
                                 Rows::Format words, const Emitter& emitter,
                                 std::span<const std::uint64_t> matching_words)
    : ConditionKernel(std::move(condition), words) {
  const Machine& machine = emitter.machine;
  const Program& program = condition_->program;
  const Program lowered =
      remove_dead_code(machine.ternary ? fuse_logic(program) : lower(program, machine));
  const auto interpreter =
      std::exchange(routine_, emitter.emit(arrange(lowered, machine, 1, {.vector = words.slots})));
  run_self_test(*interpreter, matching_words);
}

void ConditionKernel::run_self_test(const Routine& reference,
                                    std::span<const std::uint64_t> matching_words) const {
  const Rows words(words_, kScratchRowCount);
  std::uint64_t random = 0;
  for (std::size_t lane = 0; lane < kScratchRowCount * words_.lanes; ++lane) {
    for (std::size_t slot = 0; slot < words_.slots; ++slot) {
      // Knuth's MMIX generator. Every third salt matches, so each vector lane has both kinds.
      random = random * 6364136223846793005 + 1442695040888963407;
      words.set(lane, slot, lane % 3 == 0 ? matching_words[slot] : random ^ random >> 32);
    }
  }
  const BiasOperand bias(1, words_.word_bytes);
  const Rows expected = make_scratch();
  const Rows actual = make_scratch();
  reference.run({nullptr, words.row(0), bias.bytes.data(), expected.row(0), kScratchRowCount});
  routine_->run({nullptr, words.row(0), bias.bytes.data(), actual.row(0), kScratchRowCount});
  if (!std::equal(expected.row(0), expected.row(kScratchRowCount), actual.row(0)))
    throw std::runtime_error("the compiled prefilter failed its self-test");
}

Rows ConditionKernel::make_scratch() const {
  return {{words_.word_bytes, words_.lanes, condition_->program.outputs.size()}, kScratchRowCount};
}

void ConditionKernel::compute_flags(const Rows& words, std::size_t row_count,
                                    unsigned zero_byte_threshold, const Rows& scratch,
                                    const Rows& flags) const {
  const BiasOperand bias(zero_byte_threshold, words_.word_bytes);
  if (condition_->get_key_count() == 0) {
    routine_->run({nullptr, words.row(0), bias.bytes.data(), flags.row(0), row_count});
    return;
  }
  for (std::size_t first = 0; first < row_count; first += kScratchRowCount) {
    const std::size_t count = std::min(kScratchRowCount, row_count - first);
    routine_->run({nullptr, words.row(first), bias.bytes.data(), scratch.row(0), count});
    (words_.word_bytes == 4
         ? look_up_keys<std::uint32_t>
         : look_up_keys<std::uint64_t>)(*condition_, scratch, count, flags.row(first));
  }
}

}  // namespace minsalt::detail
