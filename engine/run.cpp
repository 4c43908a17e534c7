#include "minsalt/run.hpp"

#include <array>
#include <stdexcept>

#include "minsalt/detail/workload.hpp"

namespace minsalt {

std::string_view name(Status status) {
  return std::array{"found", "exhausted", "stopped"}.at(static_cast<std::size_t>(status));
}

void detail::check_thread_count(unsigned threads) {
  if (threads <= kMaxThreads) return;
  throw std::invalid_argument("--threads " + std::to_string(threads) + " exceeds the limit of " +
                              std::to_string(kMaxThreads));
}

}  // namespace minsalt
