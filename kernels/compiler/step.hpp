// Programs as code that runs over rows.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "compiler/emitter.hpp"
#include "compiler/passes.hpp"
#include "layout/rows.hpp"

namespace minsalt::detail {

/// An outer or table program. It runs seldom, so it has one chain.
class Mapping {
 public:
  Mapping(const Program& program, std::size_t input_slots, const Emitter& emitter);

  /// The outputs for the first `rows` rows of `input`.
  Rows operator()(const Rows& input, std::size_t rows) const;

 private:
  std::size_t output_slots_;
  std::unique_ptr<const Routine> routine_;
};

/// Two strips through which pieces of code hand values on: each reads one and writes the other.
struct DoubleBuffer {
  Rows written;
  Rows spare;
};

/// A body, in pieces that each run over the whole strip before the next begins.
class Step {
 public:
  Step() = default;
  Step(const Program& body, RowSlots inputs, std::size_t chains, const Emitter& emitter);

  /// Works on `times` groups of chains. Vector inputs come from the buffer, and the outputs go to
  /// `out`, or to the buffer if that is null.
  void run(const std::byte* table, const std::byte* broadcast, DoubleBuffer& buffer, std::byte* out,
           std::size_t times) const;

  /// The most slots that a piece writes.
  std::size_t widest_output() const { return widest_output_; }

 private:
  std::vector<std::unique_ptr<const Routine>> pieces_;
  std::size_t widest_output_ = 0;
};

}  // namespace minsalt::detail
