#pragma once

#include <cstddef>

#include "layout/layout.hpp"
#include "layout/rows.hpp"

namespace minsalt::detail {

/// The lowest `digits` digits as ready message words: lane n spells n, with one slot for each of
/// `layout.words_of(0, digits)`. It has `rows` rows; lanes past the last number are zero.
Rows make_digit_table(const Layout& layout, std::size_t digits, std::size_t word_bytes,
                      std::size_t lanes, std::size_t rows);

}  // namespace minsalt::detail
