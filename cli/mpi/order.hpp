// Only rank 0 reads the command line, the input files and stdin. The others get an order from it.
#pragma once

#include <map>
#include <string>

#include "minsalt/options.hpp"

namespace minsalt::cli {

struct Order {
  /// Empty if there is nothing to search.
  std::string command;
  OptionValues arguments;
  /// The bytes of each file that rank 0 has read, by its path.
  std::map<std::string, std::string> files;
};

/// Rank 0's order, on every rank.
Order broadcast(const Order& order);

}  // namespace minsalt::cli
