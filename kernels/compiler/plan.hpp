#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "compiler/passes.hpp"
#include "layout/kernel.hpp"
#include "layout/layout.hpp"

namespace minsalt::detail {

/// A kernel's programs, in the order in which a strip goes through them. Each hands the hash's
/// state to the next, and the last gives the prefilter's words. A tail of any length needs two.
struct Plan {
  Kernel::Shape shape;
  StagedProgram head;
  /// For each block of the tail but the one that `last` covers.
  std::optional<StagedProgram> middle;
  std::size_t middle_blocks = 0;
  /// The tail's last block, and the later stages. With no tail, `head` has those.
  std::optional<StagedProgram> last;

  /// Vector operations for one row of salts.
  std::size_t operations() const;
};

/// Tries the promising splits into inner and outer digits, and takes the cheapest.
Plan make_plan(const Layout& layout, std::span<const unsigned> prefilter_words,
               const Machine& machine);

}  // namespace minsalt::detail
