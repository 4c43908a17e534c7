// Runs the hashes' own rounds on a word type that records each operation. A layout's programs have
// its widest word size; narrower words are zero-extended in their outputs.
#pragma once

#include <cstddef>
#include <span>

#include "compiler/program.hpp"
#include "layout/layout.hpp"

namespace minsalt::detail {

/// The layout's head. Table input n is slot n of the digit table. Outer input n is the n-th word of
/// the head that holds outer digits, with its constant bytes. If the layout has a tail, the outputs
/// are the state. Otherwise the later stages follow, and the outputs are the words `digest_words`
/// of the last digest.
Program trace_head(const Layout& layout, std::size_t inner_digits,
                   std::span<const unsigned> digest_words);

/// Any block, from state to state: the vector inputs are the state, and the outer ones the block.
Program trace_block(const HashShape& shape, std::size_t word_bytes);

/// The tail's last block, with the inputs of trace_block(), and then the later stages. The outputs
/// are the words `digest_words` of the last digest.
Program trace_last_block(const Layout& layout, std::span<const unsigned> digest_words);

}  // namespace minsalt::detail
