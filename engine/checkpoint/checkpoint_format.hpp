// Checkpoint files are read and written line by line, so memory does not grow with their size.
#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <string_view>

#include "minsalt/checkpoint.hpp"

namespace minsalt::detail {

using PositionSink = std::function<void(std::uint64_t)>;

/// Passes each hit to `on_position`, and returns the rest of the checkpoint, with no `salts`. The
/// checksum is verified last. Throws std::invalid_argument with the cause and the line.
Checkpoint read_checkpoint(std::istream& input, const PositionSink& on_position);

/// Writes `header`'s job and watermark, and the hits that `for_each_position` passes to its sink.
void write_checkpoint(const Checkpoint& header,
                      const std::function<void(const PositionSink&)>& for_each_position,
                      const std::function<void(std::string_view)>& write);

}  // namespace minsalt::detail
