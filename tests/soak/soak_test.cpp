// All kinds of work at once, round after round, in one process. $MINSALT_SOAK_SECONDS sets a time
// in place of the fixed number of rounds.
#include <doctest/doctest.h>
#include <oneapi/tbb/global_control.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <limits>
#include <thread>

#include "soak/footprint.hpp"
#include "soak/loads.hpp"

namespace minsalt::test {
namespace {

struct Extent {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t most = 0;

  void add(std::int64_t sample) {
    least = std::min(least, sample);
    most = std::max(most, sample);
  }
};

struct Quarter {
  Extent heap;
  Extent resident;
  Extent threads;
  Extent descriptors;
};

// The throttle and the client outlive all rounds, as they would in a server.
class Soak {
 public:
  Quarter run_quarter() {
    const char* text = std::getenv("MINSALT_SOAK_SECONDS");  // NOLINT(concurrency-mt-unsafe)
    const std::chrono::seconds length(
        text ? parse_number("MINSALT_SOAK_SECONDS", text, 0, 1'000'000) : 0);
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(length) / 4;
    Quarter quarter;
    for (int round = 0; round < kLeastRounds || std::chrono::steady_clock::now() < end; ++round) {
      const auto next = std::chrono::steady_clock::now() + kPace;
      run_round();
      if (text) std::this_thread::sleep_until(next);
      quarter.heap.add(heap_kib());
      quarter.resident.add(resident_kib());
      quarter.threads.add(thread_count());
      quarter.descriptors.add(descriptor_count());
    }
    MESSAGE(rounds_, " rounds; at most ", quarter.heap.most, " KiB of heap, ", quarter.threads.most,
            " threads, ", quarter.descriptors.most, " descriptors; ", quarter.resident.most,
            " KiB resident");
    return quarter;
  }

 private:
  static constexpr int kLeastRounds = 25;
  // libcurl remembers each server's address for a minute, and every round has new servers. So in
  // a long run the heap follows the rate of rounds, unless that is fixed.
  static constexpr std::chrono::milliseconds kPace{50};

  void run_round() {
    const RandomGenerator random(++rounds_);
    INFO("seed ", rounds_);
    fan_out([&] { search_on_any_back_end(random); }, [&] { stop_a_search(random); },
            [&] { run_a_batch(random); }, [&] { resize_under_load(random, throttle_); },
            [&] { call_failing_servers(random, throttle_, client_); });
    throttle_.drain();
    CHECK(throttle_.statistics().in_flight == 0);
  }

  std::uint64_t rounds_ = 0;
  http::Client client_;
  Throttle throttle_{{.limit = kWidestThrottle,
                      .retry = {.attempts = 3, .first_delay = std::chrono::microseconds(200)}}};
};

TEST_CASE("mixed work gives right answers, and memory, threads and descriptors stay flat") {
  // The same pool of workers on every machine.
  const tbb::global_control workers(tbb::global_control::max_allowed_parallelism, 6);
  // glibc has 8 malloc arenas for each core, and each keeps its peak size. Kernels are compiled on
  // any thread, so the arenas would reach that peak one after another, and hide a leak.
  mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
  Soak soak;
  soak.run_quarter();  // Pools and caches fill.
  const Quarter early = soak.run_quarter();
  soak.run_quarter();
  const Quarter late = soak.run_quarter();
  // A leak lifts the floor of the last quarter above the ceiling of the second.
  CHECK(late.heap.least <= early.heap.most + 1024);
  // A sanitizer keeps freed memory in a quarantine.
  if (__sanitizer_get_current_allocated_bytes == nullptr) {
    CHECK(late.resident.least <= early.resident.most + 4096);
  }
  CHECK(late.threads.least <= early.threads.most + kWidestThrottle);
  CHECK(late.descriptors.least <= early.descriptors.most + kWidestThrottle);
}

}  // namespace
}  // namespace minsalt::test
