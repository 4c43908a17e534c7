// Runs on three ranks. No check may end a case early, or the other ranks would wait for ever.
#include "minsalt/mpi.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <stdexcept>
#include <thread>

namespace minsalt::test {
namespace {

int own_rank() {
  static const struct Session {
    int rank = 0;
    Session() {
      int support = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &support);
      MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { MPI_Finalize(); }
  } kSession;
  return kSession.rank;
}

void check_as_one_process(const Job& job, const RunOptions& options) {
  const int rank = own_rank();
  const std::optional<SearchResult> result = mpi::search(MPI_COMM_WORLD, job, options);
  CHECK(result.has_value() == (rank == 0));
  if (!result) return;
  const SearchResult expected = search(job);
  CHECK(result->status == expected.status);
  CHECK(result->hits == expected.hits);
  CHECK(result->next == expected.next);
}

void check_fails_on_rank_0(const Job& job, const RunOptions& options, const char* cause) {
  if (own_rank() == 0) {
    CHECK_THROWS_WITH(mpi::search(MPI_COMM_WORLD, job, options), doctest::Contains(cause));
  } else {
    CHECK_FALSE(mpi::search(MPI_COMM_WORLD, job, options).has_value());
  }
}

TEST_CASE("ranks with different options give one process's answer") {
  const RunOptions options{.threads = own_rank() == 1 ? 2U : 1U,
                           .strategy = own_rank() == 2 ? Strategy::sequential : Strategy::batched};
  for (const Job& job : std::vector<Job>{
           {.message = "a{salt}", .zero_bits = 0},
           {.message = "b{salt}", .zero_bits = 16},
           {.message = "c{salt}", .zero_bits = 1, .count = 20'000},
           {.message = "d{salt}", .digest_bytes = 1, .to = 50'000, .best = true},
           {.message = "e{salt}", .from = 5, .to = 50'000, .best = true},
           {.message = "f{salt}", .zero_bits = 10, .from = kLastSalt - 50'000, .count = 9999},
           {.message = "g{salt}", .zero_bits = 99, .to = 0}}) {
    CAPTURE(job.message);
    check_as_one_process(job, options);
  }
}

TEST_CASE("every rank searches, rank 0 too, and a slow one's hit still comes first") {
  std::atomic<int> call_count = 0;
  // Each of the other ranks starts with two ranges, and is slow in the first.
  const auto filter = [&, is_slow = own_rank() != 0](const Hit& hit) {
    if (call_count++ == 0 && is_slow) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return hit.salt == 1 || hit.salt >= 100'000;
  };
  const auto result =
      mpi::search(MPI_COMM_WORLD, {.message = "{salt}", .count = 2, .filter = filter});
  if (result) CHECK((result->hits.at(0).salt == 1 && result->next == 100'001));
  CHECK(call_count > 0);
}

TEST_CASE("an exception above the answer is ignored on every rank, and one below it is thrown") {
  own_rank();
  // Rank 1 holds position 0, so the other ranks meet their exceptions first.
  const auto predicate = [](std::uint64_t n) {
    if (n != 0) throw std::runtime_error("at " + std::to_string(n));
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return true;
  };
  FindJob job{.scanner = scan_with(predicate)};
  const auto result = mpi::find(MPI_COMM_WORLD, job);
  if (result) CHECK(result->value == 0);
  job.count = 2;
  if (result) {
    CHECK_THROWS_WITH(mpi::find(MPI_COMM_WORLD, job), "rank 2: at 1");
  } else {
    CHECK_FALSE(mpi::find(MPI_COMM_WORLD, job).has_value());
  }
}

TEST_CASE("the user's own predicate or score gives one process's answer") {
  const int rank = own_rank();
  const auto get_score = [](std::uint64_t n) { return n * 7919 % 100'003; };
  const auto is_low = [&](std::uint64_t n) { return get_score(n) < 40; };
  for (const FindJob& job : {FindJob{.count = 500, .scanner = scan_with(is_low)},
                             FindJob{.range = {1, 3'000'000}, .scorer = score_with(get_score)}}) {
    const auto result = mpi::find(MPI_COMM_WORLD, job);
    CHECK(result.has_value() == (rank == 0));
    if (result) CHECK(result->values == find(job).values);
  }
}

TEST_CASE("a stop request on one rank stops all") {
  std::stop_source stop;
  if (own_rank() == 2) stop.request_stop();
  const auto result = mpi::search(MPI_COMM_WORLD, {.message = "{salt}", .zero_bits = 200},
                                  {.stop = stop.get_token()});
  CHECK((own_rank() != 0 || result->status == Status::stopped));
}

TEST_CASE("a failure on any rank is thrown on rank 0, and none is left waiting") {
  const int rank = own_rank();
  const Job endless{.message = "{salt}", .zero_bits = 200};
  check_fails_on_rank_0({.message = rank == 0 ? "bad" : "{salt}", .zero_bits = 1}, {}, "template");
  check_fails_on_rank_0({.message = rank == 2 ? "x{salt}" : "{salt}", .zero_bits = 1}, {},
                        "rank 2: its job is not the same");
  check_fails_on_rank_0(endless, {.backend = rank == 1 ? "none" : ""}, "rank 1: invalid --backend");
  const auto throwing = [&](const Hit&) {
    if (rank == 1) throw std::runtime_error("boom");
    return false;
  };
  check_fails_on_rank_0({.message = "{salt}", .filter = throwing}, {}, "rank 1: boom");
  check_fails_on_rank_0({.message = "{salt}", .filter = [&](const Hit&) { return rank == 1; }}, {},
                        "rank 1 reported a false hit");
  check_fails_on_rank_0(endless,
                        {.on_progress = [](const Progress&) { throw std::runtime_error("told"); },
                         .progress_interval = {}},
                        "told");
}

}  // namespace
}  // namespace minsalt::test
