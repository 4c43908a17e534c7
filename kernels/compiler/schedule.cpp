#include <algorithm>

#include "compiler/passes.hpp"
#include "compiler/pressure.hpp"
#include "compiler/users.hpp"

namespace minsalt::detail {
namespace {

// Plays the machine cycle by cycle. Each slot takes the first operation in a window of the given
// order whose operands have arrived.
class Scheduler {
 public:
  Scheduler(const Program& program, const Machine& machine, std::size_t chains)
      : program_(program),
        machine_(machine),
        window_(chains == 1 ? machine.single_chain_window : kWindow),
        users_(program),
        unread_(program.size()),
        arrival_(program.size()),
        missing_(program.size()),
        room_(register_pressure(program)) {
    for (int& room : room_) room = static_cast<int>(machine.registers) - 1 - room;
    for (Id id = 0; id < program.size(); ++id) {
      unread_[id] = static_cast<std::uint32_t>(users_[id].size());
      for (const Id operand : program[id].operands())
        missing_[id] += program[operand].leaf() ? 0 : 1;
      (program[id].leaf() ? order_ : rest_).push_back(id);
    }
  }

  std::vector<Id> run() {
    for (; first_ < rest_.size(); ++cycle_) {
      shifts_ = 0;
      for (unsigned slot = 0; slot < machine_.issue_width && issue_one();) ++slot;
    }
    return order_;
  }

 private:
  static constexpr std::size_t kWindow = 32;

  bool issue_one() {
    const std::size_t end = std::min(rest_.size(), first_ + window_);
    int room = 1;
    for (std::size_t i = first_; i < end; ++i) {
      const Id id = rest_[i];
      const Node& node = program_[id];
      if (missing_[id] == 0 && arrival_[id] <= cycle_ &&
          (!is_shift(node.op) || shifts_ < machine_.shift_width)) {
        const int growth = 1 - freed_by(node);
        if (growth <= 0 || (room > 0 && (i == first_ || !would_need_copy(id)))) {
          issue(i, growth);
          return true;
        }
      }
      room = std::min(room, room_[id]);
    }
    return false;
  }

  int freed_by(const Node& node) const {
    int freed = 0;
    for (const Id operand : node.operands())
      freed += !program_[operand].leaf() && unread_[operand] == 1 ? 1 : 0;
    return freed;
  }

  // Whether an operation that frees no register now would overwrite an operand in its own place.
  bool would_need_copy(Id id) const {
    return program_[id].op == Op::ternary &&
           std::ranges::any_of(program_[id].operands(), [&](Id operand) {
             return !program_[operand].leaf() && users_[operand].back() == id;
           });
  }

  void issue(std::size_t index, int growth) {
    const Id id = rest_[index];
    for (std::size_t i = index; i > first_; --i) {
      rest_[i] = rest_[i - 1];
      room_[rest_[i]] -= growth;
    }
    ++first_;
    order_.push_back(id);
    if (is_shift(program_[id].op)) ++shifts_;
    for (const Id operand : program_[id].operands()) --unread_[operand];
    for (const Id user : users_[id]) {
      --missing_[user];
      arrival_[user] = cycle_ + machine_.latency;
    }
  }

  const Program& program_;
  const Machine& machine_;
  std::size_t window_;
  Users users_;
  std::vector<std::uint32_t> unread_;
  std::vector<std::uint32_t> arrival_;
  // Operands not yet issued.
  std::vector<int> missing_;
  // Registers that would be free after each operation if the rest kept their order, less one
  // for loads.
  std::vector<int> room_;
  std::vector<Id> order_;
  // From `first_`, the operations that are not yet issued.
  std::vector<Id> rest_;
  std::size_t first_ = 0;
  std::uint32_t cycle_ = 0;
  unsigned shifts_ = 0;
};

}  // namespace

Program schedule(const Program& program, const Machine& machine, std::size_t chains) {
  return reorder(program, Scheduler(program, machine, chains).run());
}

}  // namespace minsalt::detail
