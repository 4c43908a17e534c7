#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "compiler/program.hpp"

namespace minsalt::detail {

/// For each node, the nodes that have it as an operand: ascending, and once for each mention.
class Users {
 public:
  explicit Users(const Program& program) : starts_(program.size() + 2) {
    for (const Node& node : program.nodes) {
      for (const Id id : node.operands()) ++starts_[id + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    users_.resize(starts_.back());
    for (Id user = 0; user < program.size(); ++user) {
      for (const Id id : program[user].operands()) users_[starts_[id + 1]++] = user;
    }
  }

  std::span<const Id> operator[](Id id) const {
    return std::span(users_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Id> users_;
};

}  // namespace minsalt::detail
