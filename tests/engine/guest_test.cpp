#include <doctest/doctest.h>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_group.h>
#include <array>
#include <atomic>
#include <thread>
#include <utility>

#include "kernels/oracle.hpp"
#include "minsalt/find_first.hpp"
#include "minsalt/search.hpp"

namespace minsalt::test {
namespace {

#ifdef __SANITIZE_THREAD__
constexpr bool kThreadSanitizer = true;
#else
constexpr bool kThreadSanitizer = false;
#endif

const ValidJob kGuestJob(
    {.message = "guest{salt}", .hash = Hash::md5, .zero_bits = 13, .count = 12});

TEST_CASE("many threads can search at once") {
  std::array<std::vector<Hit>, 6> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& hits : results) threads.emplace_back([&] { hits = search(kGuestJob).hits; });
  }
  for (const auto& hits : results) CHECK(hits == oracle(kGuestJob));
}

TEST_CASE("a search runs inside another's task") {
  const std::vector<Hit> expected = oracle(kGuestJob);
  const auto differs = [&](std::uint64_t) { return search(kGuestJob).hits != expected; };
  CHECK(find_first({0, 5}, differs).status == Status::exhausted);
}

// ThreadSanitizer cannot follow the test's own parallel_for.
TEST_CASE("a predicate that waits for tasks of its own is never entered again meanwhile" *
          doctest::skip(kThreadSanitizer)) {
  const tbb::global_control many(tbb::global_control::max_allowed_parallelism, 16);
  const auto entered_twice = [](std::uint64_t) {
    thread_local bool inside = false;
    if (std::exchange(inside, true)) return true;
    tbb::parallel_for(0, 64, [](int) { std::this_thread::yield(); });
    return inside = false;
  };
  CHECK(find_first({0, 31}, entered_twice, {.threads = 16}).status == Status::exhausted);
}

TEST_CASE("cancelling the host's task group does not cut a search in it short") {
  std::vector<Hit> hits;
  tbb::task_group host;
  host.run_and_wait([&] {
    host.cancel();
    hits = search(kGuestJob).hits;
  });
  CHECK(hits == oracle(kGuestJob));
}

TEST_CASE("a search keeps to the host's limit on threads") {
  const tbb::global_control one(tbb::global_control::max_allowed_parallelism, 1);
  const auto elsewhere = [caller = std::this_thread::get_id()](std::uint64_t) {
    return std::this_thread::get_id() != caller;
  };
  CHECK(find_first({0, 300'000}, elsewhere, {.threads = 8}).status == Status::exhausted);
}

}  // namespace
}  // namespace minsalt::test
