#include "prefilter/condition_program.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <span>
#include <utility>

#include "compiler/passes.hpp"
#include "hashes/hash_shape.hpp"
#include "minsalt/score.hpp"
#include "prefilter/bit_tracer.hpp"

namespace minsalt::detail {
namespace {

// Bit 0 of a digit is its highest, as in a digest.
bool get_digit_bit(char digit, std::size_t index) {
  return (get_digit_value(digit) >> (3 - index) & 1) != 0;
}

// Which part of a word in `format` holds its bit `bit`, and at which index.
std::pair<unsigned, unsigned> locate_word_bit(unsigned bit, WordFormat format) {
  if (format == WordFormat::halves) return {bit / 32, bit % 32};
  if (format == WordFormat::interleaved) return {bit % 2, bit / 2};
  return {0, bit};
}

// The key bit for each of `bits`. The bits of one 32-bit source word keep their distances, so that
// few shifts move them, and go where they overlap the fewest others.
std::vector<unsigned> assign_key_bits(const BitList& bits) {
  std::map<std::pair<Id, unsigned>, std::vector<std::size_t>> source_words;
  for (std::size_t i = 0; i < bits.size(); ++i)
    source_words[{bits[i].node, bits[i].index / 32}].push_back(i);
  std::vector<unsigned> key_bits(bits.size());
  std::uint64_t used_mask = 0;
  for (const auto& [source, indexes] : source_words) {
    // Placements 0 to 31 are the rotations of the key's low half, and the others of its high half.
    const auto get_key_bit = [&](std::size_t i, unsigned placement) {
      return placement / 32 * 32 + (bits[i].index + placement) % 32;
    };
    const auto count_overlaps = [&](unsigned placement) {
      return std::ranges::count_if(indexes, [&](std::size_t i) {
        return (used_mask >> get_key_bit(i, placement) & 1) != 0;
      });
    };
    unsigned best = 0;
    for (unsigned placement = 1; placement < 64; ++placement) {
      if (count_overlaps(placement) < count_overlaps(best)) best = placement;
    }
    for (const std::size_t i : indexes) {
      key_bits[i] = get_key_bit(i, best);
      used_mask |= std::uint64_t{1} << key_bits[i];
    }
  }
  return key_bits;
}

class ConditionTracer {
 public:
  ConditionTracer(const ParsedJob& parsed, const ConditionPlan& plan, Program& program,
                  WordFormat format)
      : program_(program), tracer_(program), format_(format) {
    std::vector<Id> inputs(plan.words.size() * get_device_word_count(format));
    for (std::size_t slot = 0; slot < inputs.size(); ++slot)
      inputs[slot] = program.input(ValueStage::vector, slot);
    const HashShape& shape = shape_of(parsed.get_last_hash());
    for (std::size_t i = 0; i < 8 * parsed.view.size; ++i) {
      const std::size_t byte = parsed.view.source(i / 8);
      const auto word = std::ranges::find(plan.words, byte / shape.word_bytes);
      const unsigned bit = shape.shift(byte) + 7 - static_cast<unsigned>(i % 8);
      const auto [part, index] = locate_word_bit(bit, format);
      const auto slot = static_cast<std::size_t>(word - plan.words.begin());
      digest_bits_.emplace_back(
          word == plan.words.end() ? kNoId : inputs[slot * get_device_word_count(format) + part],
          index);
    }
  }

  // kZeroBytesFlag or 0.
  Id trace_zero_bytes() {
    // Each byte's bit is the lowest of a field, so that adding words adds their fields.
    Id sum = kNoId;
    for (const Id word : select_zero_bits(tracer_.reduce_or(digest_bits_, 8)))
      sum = program_.combine(Op::add, sum, word);
    // Interleaved fields have 4 bits, and such a digest has at most 4 words.
    if (format_ == WordFormat::interleaved)
      sum = tracer_.apply_constant(Op::bit_and, add_shifted(sum, 4), 0x0f0f'0f0f);
    for (unsigned count = program_.bits / 2; count >= 8; count /= 2) sum = add_shifted(sum, count);
    sum = program_.binary(Op::add, sum, program_.input(ValueStage::outer, 0));
    return tracer_.apply_constant(Op::bit_and, sum, kZeroBytesFlag);
  }

  // kPatternFlag or 0.
  Id trace_comparisons(const std::vector<std::vector<Segment>>& patterns) {
    Id any_pattern = program_.constant(0);
    for (const std::vector<Segment>& segments : patterns) {
      Id all_segments = program_.constant(program_.ones());
      for (const Segment& segment : segments) {
        all_segments = program_.binary(
            Op::bit_and, all_segments,
            segment.offset_count == 1 ? compare_anchored(segment) : compare_floating(segment));
      }
      any_pattern = program_.binary(Op::bit_or, any_pattern, all_segments);
    }
    return program_.shift(Op::shr, any_pattern, program_.bits - 1);
  }

  // Appends the key at each offset to the program's outputs, and each member's key to `keys`.
  // `tag` keeps the keys of different probes apart.
  void trace_probe(const Probe& probe, std::uint64_t tag, std::vector<std::uint64_t>& keys) {
    const std::vector<unsigned> key_bits =
        assign_key_bits(get_digit_bits(probe.positions, probe.first_offset));
    for (std::size_t offset = 0; offset < probe.offset_count; ++offset) {
      const BitList bits = get_digit_bits(probe.positions, probe.first_offset + offset);
      for (unsigned first = 0; first < 64; first += program_.bits) {
        std::vector<BitTracer::Move> moves;
        for (std::size_t i = 0; i < bits.size(); ++i) {
          if (key_bits[i] - first < program_.bits) moves.emplace_back(bits[i], key_bits[i] - first);
        }
        const Id word = tracer_.gather(moves, program_.ones());
        program_.outputs.push_back(
            tracer_.apply_constant(Op::bit_xor, word, tag >> first & program_.ones()));
      }
    }
    for (const std::string& digits : probe.members) {
      std::uint64_t& key = keys.emplace_back(tag);
      for (std::size_t i = 0; i < key_bits.size(); ++i)
        key ^= std::uint64_t{get_digit_bit(digits[probe.positions[i / 4]], i % 4)} << key_bits[i];
    }
  }

 private:
  Id add_shifted(Id word, unsigned count) {
    return program_.binary(Op::add, word, program_.shift(Op::shr, word, count));
  }

  // The highest bit of the result is set if `word` is zero.
  Id test_zero(Id word) {
    const Id decremented = tracer_.apply_constant(Op::add, word, program_.ones());
    return program_.binary(Op::bit_and, tracer_.complement(word), decremented);
  }

  // For each node of `bits`, a word with a 1 where such a bit is 0.
  std::vector<Id> select_zero_bits(const BitList& bits) {
    std::vector<Id> words;
    for (const auto& [node, mask] : BitTracer::get_masks(bits))
      words.push_back(tracer_.apply_constant(Op::bit_and, tracer_.complement(node), mask));
    return words;
  }

  BitList get_digit_bits(std::span<const std::size_t> positions, std::size_t offset) const {
    BitList bits;
    for (const std::size_t position : positions)
      bits.append_range(std::span(digest_bits_).subspan(4 * (offset + position), 4));
    return bits;
  }

  // The digest's bits under the fixed ones of `digits`, each 1 where it differs.
  BitList trace_differences(std::string_view digits, std::size_t offset) {
    BitList bits;
    BitList inverted;
    for (std::size_t i = 0; i < 4 * digits.size(); ++i) {
      if (digits[i / 4] == kAnyDigit) continue;
      bits.push_back(digest_bits_[4 * offset + i]);
      if (get_digit_bit(digits[i / 4], i % 4)) inverted.push_back(bits.back());
    }
    return tracer_.invert(std::move(bits), inverted);
  }

  // This and the next return a word whose highest bit is set if the digest has the segment.
  Id compare_anchored(const Segment& segment) {
    Id difference = program_.constant(0);
    for (const auto& [node, mask] :
         BitTracer::get_masks(trace_differences(segment.digits, segment.first_offset))) {
      difference =
          program_.binary(Op::bit_or, difference, tracer_.apply_constant(Op::bit_and, node, mask));
    }
    return test_zero(difference);
  }

  // All offsets at once: each has one bit, which collects the mismatches of the segment's digits.
  Id compare_floating(const Segment& segment) {
    BitList mismatches;
    for (std::size_t i = 0; i < segment.digits.size(); ++i) {
      if (segment.digits[i] == kAnyDigit) continue;
      const BitList differs = tracer_.reduce_or(
          trace_differences(std::string(digest_bits_.size() / 4, segment.digits[i]), 0), 4);
      const BitList aligned(std::from_range, std::span(differs).subspan(segment.first_offset + i,
                                                                        segment.offset_count));
      mismatches = mismatches.empty() ? aligned : tracer_.combine_or(mismatches, aligned);
    }
    Id matches = program_.constant(0);
    for (const Id word : select_zero_bits(mismatches))
      matches = program_.binary(Op::bit_or, matches, word);
    return tracer_.complement(test_zero(matches));
  }

  Program& program_;
  BitTracer tracer_;
  WordFormat format_;
  // From the digest's highest bit. A bit of a word that the plan lacks has no node.
  BitList digest_bits_;
};

}  // namespace

ConditionProgram trace_condition(const ParsedJob& parsed, const ConditionPlan& plan,
                                 unsigned word_bits, WordFormat format) {
  Program program{word_bits};
  ConditionTracer tracer(parsed, plan, program, format);
  const Id pattern_flag = tracer.trace_comparisons(plan.compared_patterns);
  const Id zero_bytes_flag = plan.counts_zero_bytes ? tracer.trace_zero_bytes() : kNoId;
  program.outputs.push_back(program.combine(Op::bit_or, pattern_flag, zero_bytes_flag));
  std::vector<std::uint64_t> keys;
  // Multiples of 2^64 divided by the golden ratio differ in all parts of the key.
  for (std::size_t i = 0; i < plan.probes.size(); ++i)
    tracer.trace_probe(plan.probes[i], i * 0x9e37'79b9'7f4a'7c15, keys);

  ConditionProgram result{
      remove_dead_code(fold_constants(program)),
      (plan.tests_patterns() ? kPatternFlag : 0) | (plan.counts_zero_bytes ? kZeroBytesFlag : 0)};
  if (keys.empty()) return result;
  result.bloom = BloomFilter::make(
      keys.size(), plan.bloom_error_rate / static_cast<double>(result.get_key_count()));
  result.bloom_words.resize(result.bloom.get_word_count());
  for (const std::uint64_t key : keys) result.bloom.insert(result.bloom_words, key);
  return result;
}

unsigned get_zero_byte_threshold(const ParsedJob& parsed, const std::optional<Digest>& bound) {
  const bool has_score = bound && parsed.score == Score::zero_bytes;
  return std::max(parsed.condition.min_zero_bytes, has_score ? count_zero_bytes(*bound) + 1 : 0);
}

}  // namespace minsalt::detail
