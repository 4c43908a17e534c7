#include <exception>
#include <stdexcept>
#include <thread>

#include "channel.hpp"
#include "coordinator.hpp"
#include "minsalt/mpi.hpp"
#include "rank_worker.hpp"

namespace minsalt::mpi {
namespace {

// Whatever fails, each rank takes part in one broadcast and sends one shutdown message, so none is
// left waiting.

template <class Match>
auto run_rank_0(Channel& channel, const auto& make_workload, const RunOptions& options,
                const std::optional<CheckpointOptions>& checkpoint) {
  Coordinator<Match> coordinator(channel);
  typename detail::MatchTraits<Match>::Result result;
  bool is_announced = false;
  try {
    const detail::Workload<Match> workload = make_workload();
    channel.broadcast(workload.get_fingerprint());
    is_announced = true;
    detail::OrderedSearch<Match> search(workload, workload.goal, options);
    if (checkpoint) search.open_checkpoint(*checkpoint);
    coordinator.run_workers(search, workload);
    result = search.take_result();
  } catch (...) {
    if (!is_announced) channel.broadcast("");
    coordinator.shut_down_ranks();
    throw;
  }
  if (const auto failure = coordinator.shut_down_ranks()) throw std::runtime_error(*failure);
  return result;
}

void run_other_rank(Channel& channel, const auto& make_workload, const RunOptions& options) {
  const std::string fingerprint = channel.broadcast("");
  bool is_shut_down = false;
  try {
    const auto workload = make_workload();
    if (workload.get_fingerprint() != fingerprint) {
      throw std::invalid_argument("its job is not the same as rank 0's");
    }
    serve_assignments(channel, workload, options, is_shut_down);
  } catch (...) {
    channel.send(0, {{MessageKind::failure}, {}, describe_error(std::current_exception())});
  }
  while (!is_shut_down) {
    const auto envelope = channel.receive();
    is_shut_down = envelope && envelope->message.header.kind == MessageKind::shutdown;
    if (!envelope) std::this_thread::sleep_for(get_poll_interval({}));
  }
  channel.send(0, {{MessageKind::shutdown}});
}

template <class Match>
std::optional<typename detail::MatchTraits<Match>::Result> run_on_ranks(
    MPI_Comm ranks, const auto& make_workload_for, const RunOptions& options,
    const std::optional<CheckpointOptions>& checkpoint) {
  Channel channel(ranks);
  const auto make_workload =
      std::bind_front(make_workload_for, channel.get_device_share(options.devices));
  if (channel.rank() == 0) return run_rank_0<Match>(channel, make_workload, options, checkpoint);
  run_other_rank(channel, make_workload, options);
  return std::nullopt;
}

}  // namespace

std::optional<SearchResult> search(MPI_Comm ranks, const Job& job, const RunOptions& options,
                                   const std::optional<CheckpointOptions>& checkpoint) {
  return run_on_ranks<Hit>(
      ranks,
      [&](detail::DeviceShare share) {
        return detail::make_workload(ValidJob(job), options, share);
      },
      options, checkpoint);
}

std::optional<FindResult> find(MPI_Comm ranks, const FindJob& job, const RunOptions& options,
                               const std::optional<CheckpointOptions>& checkpoint) {
  return run_on_ranks<ScoredValue>(
      ranks, [&](detail::DeviceShare) { return detail::make_workload(job, options); }, options,
      checkpoint);
}

}  // namespace minsalt::mpi
