#include "compiler/step.hpp"

#include <algorithm>
#include <utility>

#include "compiler/pipeline.hpp"

namespace minsalt::detail {

Mapping::Mapping(const Program& program, std::size_t input_slots, const Emitter& emitter)
    : output_slots_(program.outputs.size()) {
  if (output_slots_ != 0)
    routine_ = emitter.emit(arrange(program, emitter.machine, 1, {.vector = input_slots}));
}

Rows Mapping::operator()(const Rows& input, std::size_t rows) const {
  Rows result({input.format().word_bytes, input.format().lanes, output_slots_}, rows);
  if (routine_ && rows != 0)
    routine_->run({.in = input.row(0), .out = result.row(0), .times = rows});
  return result;
}

Step::Step(const Program& body, RowSlots inputs, std::size_t chains, const Emitter& emitter) {
  for (const Program& piece : cut(body, emitter.machine.longest_loop / chains)) {
    pieces_.push_back(emitter.emit(arrange(piece, emitter.machine, chains, inputs)));
    inputs.vector = piece.outputs.size();
    widest_output_ = std::max(widest_output_, inputs.vector);
  }
}

void Step::run(const std::byte* table, const std::byte* broadcast, DoubleBuffer& buffer,
               std::byte* out, std::size_t times) const {
  for (const auto& piece : pieces_) {
    std::byte* to = out != nullptr && piece == pieces_.back() ? out : buffer.spare.row(0);
    piece->run({table, buffer.written.row(0), broadcast, to, times});
    std::swap(buffer.written, buffer.spare);
  }
}

}  // namespace minsalt::detail
