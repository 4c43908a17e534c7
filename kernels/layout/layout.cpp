#include "layout/layout.hpp"

#include <algorithm>
#include <utility>

namespace minsalt::detail {
namespace {

HeadWords load_words(std::string_view bytes, const HashShape& shape) {
  HeadWords words{};
  for (std::size_t i = 0; i < bytes.size() / shape.word_bytes; ++i)
    words[i] = load_word(bytes, i, shape);
  return words;
}

Midstate make_initial_midstate(const HashShape& shape) {
  Midstate midstate;
  std::ranges::copy(shape.initial_state, midstate.words.begin());
  return midstate;
}

MessageLayout lay_out_salt(const ParsedJob& parsed, const Midstate& leading, std::uint64_t salt) {
  const std::uint64_t last_salt = parsed.encoder.same_length(salt).to;
  std::string rest = parsed.message.before.substr(leading.bytes) + parsed.encoder.write(last_salt);
  const std::size_t changing = parsed.encoder.significant(last_salt);
  // Only a text or be256 salt has padding digits, and those come first.
  const std::size_t first = rest.size() - changing;
  rest.replace(first, changing, changing, '\0');
  rest += parsed.message.after;
  return {parsed.hash, leading, std::move(rest), first, changing};
}

}  // namespace

Midstate hash_leading_blocks(const ParsedJob& parsed) {
  const HashShape& shape = shape_of(parsed.hash);
  const Midstate initial = make_initial_midstate(shape);
  const std::string& before = parsed.message.before;
  if (before.size() < shape.message_bytes()) return initial;
  return MessageLayout(parsed.hash, initial, before + '\0', before.size(), 1).midstate;
}

MessageLayout::MessageLayout(Hash hash, const Midstate& leading, std::string rest,
                             std::size_t variable_offset, std::size_t variable_size)
    : shape(shape_of(hash)),
      midstate(leading),
      first_variable_offset(variable_offset % shape.message_bytes()) {
  std::string blocks = shape.pad(std::move(rest), leading.bytes);
  std::size_t offset = 0;
  const auto read_blocks = [&](std::size_t count) {
    const std::size_t size = count * shape.block_bytes();
    return load_words(std::string_view(blocks).substr(std::exchange(offset, offset + size), size),
                      shape);
  };
  for (std::size_t i = 0; i < variable_offset / shape.message_bytes(); ++i) {
    shape.compress(midstate.words, read_blocks(1));
    midstate.bytes += shape.message_bytes();
  }
  head_blocks = (first_variable_offset + variable_size - 1) / shape.message_bytes() + 1;
  head = read_blocks(head_blocks);
  tail = std::move(blocks.erase(0, offset));
}

DigitPosition MessageLayout::locate_byte(std::size_t index) const {
  const std::size_t offset = first_variable_offset + index;
  const std::size_t word = offset / shape.word_bytes;
  return {word < shape.message_words ? word : word - shape.message_words + shape.block_words,
          shape.shift(offset)};
}

StageLayout::StageLayout(const ParsedStage& stage, const HashShape& previous)
    : MessageLayout(
          stage.hash, make_initial_midstate(shape_of(stage.hash)),
          stage.message.before + std::string(stage.slice_size, '\0') + stage.message.after,
          stage.message.before.size(), stage.slice_size) {
  for (std::size_t i = 0; i < stage.slice_size; ++i) {
    const std::size_t offset = previous.digest_bytes - stage.slice_size + i;
    const DigitPosition position = locate_byte(i);
    const BitFieldMove move{
        offset / previous.word_bytes, position.word,
        static_cast<int>(position.shift) - static_cast<int>(previous.shift(offset)),
        std::uint64_t{0xff} << position.shift};
    if (!moves.empty() && moves.back().source == move.source &&
        moves.back().target == move.target && moves.back().shift == move.shift) {
      moves.back().mask |= move.mask;
    } else {
      moves.push_back(move);
    }
  }
}

Layout::Layout(const ParsedJob& parsed, const Midstate& leading, std::uint64_t salt)
    : MessageLayout(lay_out_salt(parsed, leading, salt)), alphabet(parsed.encoder.digits) {
  const SaltEncoder& encoder = parsed.encoder;
  const Range length = encoder.same_length(salt);
  salts = {std::max(length.from, parsed.range.from), std::min(length.to, parsed.range.to)};

  const std::size_t changing = encoder.significant(length.to);
  const unsigned digit_bits = encoder.radix() == 256 ? 2 : 8;
  if (digit_bits == 2) alphabet.resize(4);
  digits.reserve(changing * 8 / digit_bits);
  for (std::size_t i = 0; i < changing; ++i) {
    const DigitPosition byte = locate_byte(encoder.lowest_first ? i : changing - 1 - i);
    for (unsigned bit = 0; bit < 8; bit += digit_bits)
      digits.push_back({byte.word, byte.shift + bit});
  }

  stages.reserve(parsed.stages.size());
  for (const ParsedStage& stage : parsed.stages) stages.emplace_back(stage, get_last_shape());
}

std::size_t Layout::get_max_word_bytes() const {
  std::size_t word_bytes = shape.word_bytes;
  for (const StageLayout& stage : stages) word_bytes = std::max(word_bytes, stage.shape.word_bytes);
  return word_bytes;
}

std::size_t Layout::get_block_count() const {
  std::size_t count = 1 + tail_blocks();
  for (const StageLayout& stage : stages) count += stage.head_blocks + stage.tail_blocks();
  return count;
}

std::vector<std::size_t> Layout::words_of(std::size_t first, std::size_t end) const {
  std::vector<std::size_t> words;
  for (std::size_t i = first; i < end; ++i) {
    if (words.empty() || words.back() != digits[i].word) words.push_back(digits[i].word);
  }
  std::ranges::sort(words);
  return words;
}

std::uint64_t Layout::combinations(std::size_t count) const {
  std::uint64_t product = 1;
  for (std::size_t i = 0; i < count; ++i) product *= alphabet.size();
  return product;
}

}  // namespace minsalt::detail
