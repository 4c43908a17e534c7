#pragma once

#include <chrono>
#include <deque>
#include <future>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "channel.hpp"
#include "minsalt/detail/ordered_search.hpp"

namespace minsalt::mpi {

/// Rank 0's part: it makes each other rank an asynchronous worker of one OrderedSearch, beside this
/// machine's own workers.
template <class Match>
class Coordinator {
 public:
  /// Each rank holds `ranges_per_rank` ranges, so it has the next while its report is in transit.
  explicit Coordinator(Channel& channel, int ranges_per_rank = 2)
      : channel_(channel), ranges_per_rank_(ranges_per_rank), active_count_(channel.size() - 1) {}

  /// Runs the search's workers on every rank until it ends. Call it at most once. It returns even
  /// if a rank is lost, once the search is stopped.
  void run_workers(detail::OrderedSearch<Match>& search, const detail::Workload<Match>& workload) {
    search_ = &search;
    workload_ = &workload;
    sizers_.assign(static_cast<std::size_t>(channel_.size()),
                   detail::ChunkSizer(workload.min_chunk_size));
    for (int slot = 0; slot < ranges_per_rank_; ++slot) {
      for (int rank = 1; rank < channel_.size(); ++rank) idle_ranks_.push_back(rank);
    }
    search.enable_async_workers();
    assign_ranges();
    auto local_workers = std::async(std::launch::async, [&] { search.run_local_workers(); });
    search.abort_on_exception([&] {
      for (detail::Seconds timeout{}; search.is_running();) {
        // The local workers return when the search ends, and earlier only if they have all failed.
        if (local_workers.wait_for(timeout) == std::future_status::ready) {
          if (std::cmp_equal(retired_ranks_.size() + 1, channel_.size())) break;
          if (search.is_running()) std::this_thread::sleep_for(timeout);
        }
        timeout = receive_messages() ? detail::Seconds{} : get_poll_interval(search.get_age());
        assign_ranges();
      }
      local_workers.get();
      shut_down_ranks(detail::Clock::now() + kGracePeriod);
    });
    search_ = nullptr;
  }

  /// Ends the search on every rank, and waits for them until `deadline`. Returns the first failure
  /// of any.
  std::optional<std::string> shut_down_ranks(
      detail::Clock::time_point deadline = detail::Clock::time_point::max()) {
    if (!std::exchange(is_shutdown_sent_, true)) {
      for (int rank = 1; rank < channel_.size(); ++rank) {
        channel_.send(rank, {{MessageKind::shutdown}});
      }
    }
    while (active_count_ != 0 && detail::Clock::now() < deadline) {
      if (!receive_messages()) std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    return failure_;
  }

 private:
  // How long the last reports are waited for. After a rank is lost, mpirun leaves a second between
  // SIGTERM and SIGKILL, and the checkpoint must be saved within it.
  static constexpr auto kGracePeriod = std::chrono::milliseconds(200);

  void assign_ranges() {
    for (; !idle_ranks_.empty(); idle_ranks_.pop_front()) {
      const int rank = idle_ranks_.front();
      const auto request = search_->acquire_range(get_sizer(rank).get_size());
      if (!request) return;
      Message message{{MessageKind::assignment, request->range, request->max_match_count}};
      if (request->bound) {
        message.positions = {detail::MatchTraits<Match>::get_position(*request->bound)};
      }
      channel_.send(rank, message);
    }
  }

  // Takes a limited number, so that a flood of reports delays no assignment.
  bool receive_messages() {
    for (int count = 0; count < 64; ++count) {
      const auto envelope = channel_.receive();
      if (!envelope) return count != 0;
      handle_message(envelope->source, envelope->message);
    }
    return true;
  }

  void handle_message(int rank, const Message& message) {
    const auto describe = [&] { return "rank " + std::to_string(rank) + ": " + message.text; };
    const MessageKind kind = message.header.kind;
    if (kind == MessageKind::shutdown) --active_count_;
    if (kind == MessageKind::failure && !failure_) failure_ = describe();
    if (search_ == nullptr) return;
    if (kind == MessageKind::failure || kind == MessageKind::stop) search_->abort();
    if (kind == MessageKind::warning) search_->add_warning(describe());
    if (kind == MessageKind::retirement) retired_ranks_.insert(rank);
    if (kind == MessageKind::device_usage) {
      search_->add_device_hashes("rank" + std::to_string(rank) + '/' + message.text,
                                 message.header.tried_count);
    }
    if (kind != MessageKind::report) return;

    // Only positions travel, and each is evaluated here, so a faulty machine adds no false match.
    std::vector<Match> matches;
    for (const std::uint64_t position : message.positions) {
      const std::optional<Match> match = workload_->evaluate(position);
      if (!match)
        throw std::runtime_error("rank " + std::to_string(rank) + " reported a false hit");
      matches.push_back(*match);
    }
    const Message::Header& header = message.header;
    search_->complete_range(
        {header.range, header.count, matches, header.tried_count,
         message.text.empty() ? nullptr : std::make_exception_ptr(std::runtime_error(describe()))});
    get_sizer(rank).record_chunk(make_rank_chunk_policy(channel_.size()), header.count,
                                 detail::Seconds(header.seconds), search_->get_age());
    if (!retired_ranks_.contains(rank)) idle_ranks_.push_back(rank);
  }

  detail::ChunkSizer& get_sizer(int rank) { return sizers_[static_cast<std::size_t>(rank)]; }

  Channel& channel_;
  int ranges_per_rank_;
  /// Other ranks that have not answered the shutdown.
  int active_count_;
  bool is_shutdown_sent_ = false;
  std::optional<std::string> failure_;

  /// Set during run_workers().
  detail::OrderedSearch<Match>* search_ = nullptr;
  const detail::Workload<Match>* workload_ = nullptr;
  std::vector<detail::ChunkSizer> sizers_;
  /// A rank is listed once for each range that it has room for.
  std::deque<int> idle_ranks_;
  std::set<int> retired_ranks_;
};

}  // namespace minsalt::mpi
