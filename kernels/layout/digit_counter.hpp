#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "layout/layout.hpp"

namespace minsalt::detail {

/// Writes outer numbers into a layout's head. The next number costs one digit, nearly always.
class DigitCounter {
 public:
  DigitCounter(const Layout& layout, std::size_t inner_digits)
      : alphabet_(layout.alphabet),
        positions_(std::span(layout.digits).subspan(inner_digits)),
        words_(layout.head) {
    for (const DigitPosition& position : positions_)
      words_[position.word] |= bits(0) << position.shift;
  }

  /// The head with `number` in its outer digits. A number that is too long loses its high digits.
  const HeadWords& show(std::uint64_t number) {
    if (number != 0 && number - 1 == shown_) {
      for (std::size_t i = 0; i < positions_.size(); ++i) {
        set(i, digits_[i] + 1U == alphabet_.size() ? 0 : digits_[i] + 1U);
        if (digits_[i] != 0) break;
      }
    } else if (number != shown_) {
      std::uint64_t rest = number;
      for (std::size_t i = 0; i < positions_.size(); ++i, rest /= alphabet_.size())
        set(i, rest % alphabet_.size());
    }
    shown_ = number;
    return words_;
  }

 private:
  std::uint64_t bits(std::size_t digit) const {
    return static_cast<unsigned char>(alphabet_[digit]);
  }

  void set(std::size_t index, std::size_t digit) {
    words_[positions_[index].word] ^= (bits(digits_[index]) ^ bits(digit))
                                      << positions_[index].shift;
    digits_[index] = static_cast<std::uint8_t>(digit);
  }

  std::string_view alphabet_;
  std::span<const DigitPosition> positions_;
  HeadWords words_;
  std::array<std::uint8_t, 64> digits_{};
  std::uint64_t shown_ = 0;
};

}  // namespace minsalt::detail
