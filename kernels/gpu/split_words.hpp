// GPUs have 32-bit integer units, so a 64-bit word becomes two device words.
#pragma once

#include <cstdint>

#include "compiler/program.hpp"
#include "minsalt/detail/gpu_kernel.hpp"

namespace minsalt::detail {

/// How device words hold a word of a traced program.
enum class WordFormat : std::uint8_t {
  /// One device word, for a word of 32 bits.
  native,
  /// The even bits, then the odd bits. A rotation is two 32-bit rotations, and a rotation by 1 is
  /// only one. Addition has no such form.
  interleaved,
  /// The low half, then the high half. A rotation is two funnel shifts.
  halves,
};

constexpr std::size_t get_device_word_count(WordFormat format) {
  return format == WordFormat::native ? 1 : 2;
}

/// The same program on 32-bit words. Input or output n of a 64-bit program becomes 2n and 2n + 1.
/// Throws std::logic_error for an addition of interleaved words.
Program split_words(const Program& program, WordFormat format);

/// Appends `word` in the form that split_words() gives it.
void append_split_word(DeviceWords& words, std::uint64_t word, WordFormat format);

}  // namespace minsalt::detail
