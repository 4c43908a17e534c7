// The compiler's passes, in the order in which they run. Each is a pure function that keeps the
// program's outputs as they are, and each has a file of its own.
#pragma once

#include <cstddef>
#include <vector>

#include "compiler/machine.hpp"
#include "compiler/program.hpp"

namespace minsalt::detail {

/// Computes operations on constants, drops those that change nothing, and shares equal ones.
Program fold_constants(const Program& program);

/// Keeps only what the outputs depend on.
Program remove_dead_code(const Program& program);

/// Xors, rotations and shifts of `table ^ outer` words are again such a word. This computes the two
/// parts apart, which leaves one xor of SHA-1's schedule word or Keccak's first theta per vector.
Program split_linear(const Program& program);

/// Regroups each sum, and each xor of many terms, so that terms of one stage meet before they reach
/// a vector, and so that a sum's latest term is added last.
Program reassociate(const Program& program);

/// A program as three, by how often each must run. The first two read their inputs as `vector`
/// ones.
struct StagedProgram {
  /// From the outer inputs to the body's `outer` inputs.
  Program outer;
  /// From the table inputs to the body's `table` inputs.
  Program table;
  Program body;
};

/// The constants must have been folded.
StagedProgram split_stages(const Program& program);

/// Joins logic on up to three words into one ternary operation.
Program fuse_logic(const Program& program);

/// Also fuses the operations with three or more users, which fuse_logic() keeps. It suits a
/// processor on which a ternary operation costs no more than a binary one.
Program fuse_shared_logic(const Program& program);

/// Rewrites what the machine has no instruction for, and finds its and-nots.
Program lower(const Program& program, const Machine& machine);

/// A ternary operation overwrites an operand. Where it would need a copy only because one other
/// operation has yet to read that operand, this moves that other one before it.
Program avoid_copies(const Program& program);

/// The fewest copies of the program that give the machine enough independent work.
std::size_t chains_needed(const Program& program, const Machine& machine);

/// Pieces of about `most` operations or fewer. Each one's outputs are the next one's vector inputs.
std::vector<Program> cut(const Program& program, std::size_t most);

/// `chains` copies that take turns where few values are live. Copy n reads and writes the n-th of
/// consecutive rows, whose slots `inputs` counts.
Program interleave(const Program& program, std::size_t chains, RowSlots inputs);

/// Moves operations up to fill the cycles in which the given order would wait, as far as the
/// registers allow. `chains` is the number of copies that interleave() made.
Program schedule(const Program& program, const Machine& machine, std::size_t chains = 1);

}  // namespace minsalt::detail
