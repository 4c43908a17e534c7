// What one range costs rank 0: the real coordinator, against ranks that report each range as done
// without hashing it. Prints its thread's processor time, in microseconds a range. Needs two ranks.
#include "coordinator.hpp"

#include <ctime>
#include <print>
#include <thread>

namespace {

using namespace minsalt;

// Enough ranges in flight that each poll finds many reports, as with thousands of ranks.
constexpr int kRangesPerRank = 128;
// Each report claims 2^32 candidates, so the high half of `tried` counts the reports.
constexpr int kRangeShift = 32;

double get_thread_microseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
}

void run_coordinator(mpi::Channel& channel) {
  // Rank 0's own worker sleeps, and so leaves the cores to the messages.
  const FindJob job{.scanner = [](Range) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return std::nullopt;
  }};
  const RunOptions options{.threads = 1,
                           .deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1)};
  const auto workload = detail::make_workload(job, options);
  detail::OrderedSearch search(workload, workload.goal, options);
  mpi::Coordinator<ScoredValue> coordinator(channel, kRangesPerRank);
  const double start_time = get_thread_microseconds();
  coordinator.run_workers(search, workload);
  const double elapsed = get_thread_microseconds() - start_time;
  coordinator.shut_down_ranks();
  std::println("{:.2f}", elapsed / static_cast<double>(search.take_result().tried >> kRangeShift));
}

void run_mock_rank(mpi::Channel& channel) {
  while (true) {
    const auto envelope = channel.receive();
    if (!envelope) continue;
    if (envelope->message.header.kind == mpi::MessageKind::shutdown) break;
    const Range range = envelope->message.header.range;
    channel.send(0, {{mpi::MessageKind::report, range, range.to - range.from + 1,
                      std::uint64_t{1} << kRangeShift, 1.0}});
  }
  channel.send(0, {{mpi::MessageKind::shutdown}});
}

}  // namespace

int main(int argc, char** argv) {
  int support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &support);
  {
    mpi::Channel channel(MPI_COMM_WORLD);
    (channel.rank() == 0 ? run_coordinator : run_mock_rank)(channel);
  }
  MPI_Finalize();
}
