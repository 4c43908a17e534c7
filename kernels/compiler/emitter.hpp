// The boundary between the compiler and a processor.
#pragma once

#include <cstddef>
#include <memory>

#include "compiler/listing.hpp"
#include "compiler/machine.hpp"

namespace minsalt::detail {

/// A listing that can run.
class Routine {
 public:
  struct Arguments {
    const std::byte* table = nullptr;
    const std::byte* in = nullptr;
    const std::byte* broadcast = nullptr;
    std::byte* out = nullptr;
    std::size_t times = 1;
  };

  virtual ~Routine() = default;
  /// Runs it `times` times, at least once. After each, the rows move on by the listing's steps.
  virtual void run(const Arguments& arguments) const = 0;
};

struct Emitter {
  Machine machine;
  /// Throws std::system_error if the system denies executable memory.
  std::unique_ptr<const Routine> (*emit)(const Listing& listing);
};

}  // namespace minsalt::detail
