#pragma once

#include <cstddef>

namespace minsalt::detail {

/// All that the passes know of a processor.
struct Machine {
  std::size_t vector_bytes = 0;
  std::size_t registers = 0;
  /// Any function of three bits is one instruction, which overwrites its first operand.
  bool ternary = false;
  /// Rotations by a multiple of this many bits are one instruction.
  unsigned rotate_unit = 1;
  /// The last operand of any instruction may be in memory, as one word for all lanes too. Without
  /// this it may only be a whole vector, and a shift's may not be in memory at all.
  bool any_memory_operand = false;

  // The default timing is Zen 5's.
  unsigned issue_width = 4;
  unsigned shift_width = 2;
  unsigned latency = 2;
  /// In operations. A longer loop falls out of the cache of decoded instructions, which a core's
  /// two hardware threads share, and then runs at half the speed.
  std::size_t longest_loop = 2800;
  /// How many operations the scheduler looks ahead in a program of one chain. Where the state
  /// exceeds the registers, a longer window adds spills.
  std::size_t single_chain_window = 32;
};

}  // namespace minsalt::detail
