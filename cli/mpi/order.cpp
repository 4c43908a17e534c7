#include "mpi/order.hpp"

#include <algorithm>
#include <vector>

#include "minsalt/detail/broadcast.hpp"

namespace minsalt::cli {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

// Each key is not empty, so an empty one ends the list.
Pairs broadcast_pairs(Pairs own) {
  own.emplace_back();
  Pairs all;
  while (true) {
    const auto& [own_key, own_value] = own[std::min(all.size(), own.size() - 1)];
    std::string key = detail::broadcast(MPI_COMM_WORLD, own_key);
    if (key.empty()) return all;
    all.emplace_back(std::move(key), detail::broadcast(MPI_COMM_WORLD, own_value));
  }
}

}  // namespace

Order broadcast(const Order& order) {
  Order copy{detail::broadcast(MPI_COMM_WORLD, order.command)};
  for (auto& [name, value] : broadcast_pairs({std::from_range, order.arguments.get_entries()})) {
    copy.arguments.append(std::move(name), std::move(value));
  }
  copy.files.insert_range(broadcast_pairs({order.files.begin(), order.files.end()}));
  return copy;
}

}  // namespace minsalt::cli
