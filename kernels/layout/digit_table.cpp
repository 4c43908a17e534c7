#include "layout/digit_table.hpp"

#include <vector>

namespace minsalt::detail {
namespace {

// One word for each number. Each further digit repeats the list so far, once for each of its
// values.
template <class Word>
std::vector<Word> column(const Layout& layout, std::size_t digits, std::size_t word,
                         std::size_t size) {
  std::vector<Word> words(size);
  std::size_t filled = 1;
  for (const DigitPosition& position : std::span(layout.digits).first(digits)) {
    for (std::size_t value = layout.alphabet.size(); value-- > 0;) {
      const Word byte = static_cast<unsigned char>(layout.alphabet[value]);
      const Word bits = position.word == word ? byte << position.shift : 0;
      for (std::size_t i = 0; i < filled; ++i) words[value * filled + i] = words[i] | bits;
    }
    filled *= layout.alphabet.size();
  }
  return words;
}

template <class Word>
Rows make_table(const Layout& layout, std::size_t digits, std::size_t lanes, std::size_t rows) {
  const std::vector<std::size_t> words = layout.words_of(0, digits);
  Rows table({sizeof(Word), lanes, words.size()}, rows);
  const std::size_t vector_bytes = table.format().vector_bytes();
  for (std::size_t slot = 0; slot < words.size(); ++slot) {
    const std::vector<Word> values = column<Word>(layout, digits, words[slot], rows * lanes);
    for (std::size_t row = 0; row < rows; ++row) {
      std::memcpy(table.row(row) + slot * vector_bytes, &values[row * lanes], vector_bytes);
    }
  }
  return table;
}

}  // namespace

Rows make_digit_table(const Layout& layout, std::size_t digits, std::size_t word_bytes,
                      std::size_t lanes, std::size_t rows) {
  return word_bytes == 4 ? make_table<std::uint32_t>(layout, digits, lanes, rows)
                         : make_table<std::uint64_t>(layout, digits, lanes, rows);
}

}  // namespace minsalt::detail
