#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <stop_token>
#include <vector>

#include "batch/row_search.hpp"

namespace minsalt::detail {

/// A bounded window of rows between one thread that adds them, one that runs their searches, and
/// one that takes them out in order.
///
/// A row's hit probability can show that it is hard, but not that it is easy. So the other rows get
/// a short trial on one thread each, in parallel. When the first unfinished row is hard, the trials
/// are suspended and it gets every thread: no later row could be delivered before it.
///
/// In completion order a hard row leaves the window for a queue of deferred rows. While the window
/// has no unfinished row, the one that has been searched least gets every thread for a time slice,
/// so an endless row starves no other. It re-enters the window at its end when it finishes.
///
/// This is not a tbb::parallel_pipeline, whose filters keep their threads from a hard row's search.
/// Measured with oneTBB 2021.8 on two threads, a hard row's result took 6.1 s there against 3.1 s
/// here, because one thread hashed it: the other was blocked in the input filter (a co-process
/// waiting for that result), or held the next hard row, which a pipeline cannot suspend.
class RowScheduler {
 public:
  /// `stop` ends every wait and every search.
  RowScheduler(std::stop_token stop, ResultOrder order) : stop_(std::move(stop)), order_(order) {}

  /// Blocks while the window is full.
  void add_row(RowSearch row);
  bool is_full() const;
  /// No more rows will be added.
  void close_input();

  /// Searches until the input is closed and every row is finished.
  void run_searches(unsigned threads);

  /// Waits for finished rows, in order. Empty once run_searches() has ended and none is left.
  /// The rows of the previous call count as delivered.
  std::vector<RowSearch> take_finished_rows();
  void wait_until_delivered();

 private:
  enum class State { waiting, running, finished, deferred };
  struct Slot {
    RowSearch row;
    std::size_t bytes = 0;
    State state = State::waiting;
  };

  void run_trials(const std::stop_token& round_stop, RowSearch::Duration limit);
  void defer_head_row();
  void run_deferred_row(std::unique_lock<std::mutex>& lock, unsigned threads);
  void release_slot(Slot& slot);
  void advance_head();
  bool has_room() const;
  Slot& get_slot(std::uint64_t index) { return slots_[index - begin_index_]; }
  std::uint64_t get_end_index() const { return begin_index_ + slots_.size(); }

  std::stop_token stop_;
  ResultOrder order_;

  mutable std::mutex mutex_;
  std::condition_variable_any rows_delivered_;
  std::condition_variable_any row_added_;
  std::condition_variable row_finished_;
  std::deque<Slot> slots_;
  std::deque<Slot> deferred_slots_;
  // Suspends the deferred row that is being searched.
  std::stop_source preemption_{std::nostopstate};
  std::size_t window_bytes_ = 0;
  // Row indexes: the first not delivered, the first in the window, the first that is not finished,
  // and the next to get a trial in this round.
  std::uint64_t undelivered_index_ = 0;
  std::uint64_t begin_index_ = 0;
  std::uint64_t head_index_ = 0;
  std::uint64_t trial_index_ = 0;
  std::size_t unfinished_count_ = 0;
  bool is_input_closed_ = false;
  bool has_search_ended_ = false;
};

}  // namespace minsalt::detail
