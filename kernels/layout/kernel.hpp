#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "layout/rows.hpp"

namespace minsalt::detail {

/// Hashes the salts of one Layout. A salt is `outer * inner_count + inner`: the inner part (the low
/// digits) comes from a table, one number to a lane, and the outer part is the same in every lane.
/// A kernel never changes, so threads share it; each keeps its own Cursor.
class Kernel {
 public:
  struct Shape {
    /// The size of an output lane. It may exceed the last hash's word, which is then zero-extended.
    std::size_t word_bytes = 0;
    std::size_t lanes = 0;
    /// Rows that are hashed together, so that the processor has independent work to overlap.
    std::size_t chains = 0;
    std::size_t inner_digits = 0;
    std::uint64_t inner_count = 0;
    /// In rows, and short enough that a strip's words stay in the nearest caches.
    std::size_t longest_strip = 64;

    /// Rows in a table: any row that holds a salt can start a group of chains.
    std::size_t table_rows() const { return divide_up(inner_count, lanes) + chains - 1; }
    /// The most rows for one call.
    std::size_t strip_rows() const { return longest_strip / chains * chains; }
    /// The rows to hash so that `count` lanes are covered.
    std::size_t rows_for(std::size_t count) const {
      return divide_up(count, lanes * chains) * chains;
    }
  };

  class Cursor {
   public:
    virtual ~Cursor() = default;
    /// Hashes `rows` rows, a multiple of the chains, from the table's row `first_row`. Their
    /// prefilter words go to `out` from its row 0.
    virtual void hash(std::uint64_t outer, std::size_t first_row, std::size_t rows,
                      const Rows& out) = 0;
  };

  virtual ~Kernel() = default;
  virtual const Shape& shape() const = 0;
  virtual std::unique_ptr<Cursor> cursor() const = 0;
};

}  // namespace minsalt::detail
