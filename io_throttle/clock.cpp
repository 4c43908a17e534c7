#include "minsalt/io_detail/clock.hpp"

namespace minsalt::io_detail {

constinit std::atomic<Duration::rep> clock_offset = 0;

Time now() noexcept { return std::chrono::steady_clock::now() + Duration(clock_offset.load()); }

}  // namespace minsalt::io_detail
