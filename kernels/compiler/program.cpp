#include "compiler/program.hpp"

#include <algorithm>

namespace minsalt::detail {

std::vector<std::uint32_t> Program::use_counts() const {
  std::vector<std::uint32_t> counts(size());
  for (const Node& node : nodes) {
    for (const Id id : node.operands()) ++counts[id];
  }
  for (const Id id : outputs) ++counts[id];
  return counts;
}

std::size_t Program::operations() const {
  return nodes.size() - static_cast<std::size_t>(std::ranges::count_if(nodes, &Node::leaf));
}

Program reorder(const Program& program, std::span<const Id> order) {
  Program result{program.bits};
  result.nodes.reserve(order.size());
  std::vector<Id> ids(program.size());
  for (const Id id : order) ids[id] = result.push(program[id].renamed(ids));
  for (const Id output : program.outputs) result.outputs.push_back(ids[output]);
  return result;
}

}  // namespace minsalt::detail
