#include "batch/row_scheduler.hpp"

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

#include "scheduling/arena.hpp"

namespace minsalt::detail {
namespace {

constexpr std::size_t kMaxWindowRows = 4096;
constexpr std::size_t kMaxWindowBytes = std::size_t{64} << 20;
// Switching between trials and a hard row idles each thread for about 0.25 ms. The trial grows with
// the thread count so that a hard row, shared among the threads, still takes much longer.
constexpr auto kTrialTimePerThread = std::chrono::milliseconds(10);
// The first time slice of a deferred row. Each later one doubles the row's total.
constexpr auto kMinTimeSlice = std::chrono::milliseconds(200);
// How long a thread waits for another row, and a result for others to be written with.
constexpr auto kCoalescingTimeout = std::chrono::milliseconds(1);

}  // namespace

void RowScheduler::add_row(RowSearch row) {
  const std::size_t bytes = row.estimate_bytes();
  std::unique_lock lock(mutex_);
  rows_delivered_.wait(lock, stop_, [&] { return has_room(); });
  if (stop_.stop_requested()) return;
  slots_.emplace_back(std::move(row), bytes);
  window_bytes_ += bytes;
  ++unfinished_count_;
  preemption_.request_stop();
  row_added_.notify_one();
}

bool RowScheduler::is_full() const {
  const std::scoped_lock lock(mutex_);
  return !has_room() && !stop_.stop_requested();
}

bool RowScheduler::has_room() const {
  return slots_.size() + deferred_slots_.size() < kMaxWindowRows && window_bytes_ < kMaxWindowBytes;
}

void RowScheduler::close_input() {
  const std::scoped_lock lock(mutex_);
  is_input_closed_ = true;
  row_added_.notify_all();
}

void RowScheduler::run_searches(unsigned threads) {
  const auto signal_end = [this](void*) {
    const std::scoped_lock lock(mutex_);
    has_search_ended_ = true;
    row_finished_.notify_one();
  };
  const std::unique_ptr<void, decltype(signal_end)> scope_guard(this, signal_end);

  Arena arena(threads);
  threads = arena.get_thread_count();
  std::unique_lock lock(mutex_);
  while (row_added_.wait(lock, stop_, [&] { return unfinished_count_ != 0 || is_input_closed_; }) &&
         unfinished_count_ != 0 && !stop_.stop_requested()) {
    if (head_index_ == get_end_index()) {
      run_deferred_row(lock, threads);
      continue;
    }
    Slot& head = get_slot(head_index_);
    if (order_ == ResultOrder::completion && head.row.is_hard()) {
      defer_head_row();
      continue;
    }
    if (order_ == ResultOrder::input &&
        (threads == 1 || unfinished_count_ < threads || head.row.is_hard())) {
      lock.unlock();
      head.row.run_to_end(stop_, threads);
      lock.lock();
      release_slot(head);
      continue;
    }
    trial_index_ = head_index_;
    lock.unlock();
    std::stop_source round;
    std::exception_ptr error;
    const std::stop_callback forward_stop(stop_, [&] { round.request_stop(); });
    arena.run_task_for_each({1, threads}, [&](std::uint64_t) {
      try {
        run_trials(round.get_token(), threads * kTrialTimePerThread);
      } catch (...) {
        const std::scoped_lock error_lock(mutex_);
        error = std::current_exception();
      }
      round.request_stop();
    });
    if (error) std::rethrow_exception(error);
    lock.lock();
  }
}

// Returns, and so ends the round for every thread, when the head row is hard or no row is left.
void RowScheduler::run_trials(const std::stop_token& round_stop, RowSearch::Duration limit) {
  const auto has_untried_row = [this] { return trial_index_ != get_end_index(); };
  std::unique_lock lock(mutex_);
  while (!round_stop.stop_requested()) {
    trial_index_ = std::max(trial_index_, head_index_);
    if (trial_index_ > head_index_ && get_slot(head_index_).state == State::waiting) return;
    if (!has_untried_row()) {
      if (!row_added_.wait_for(lock, round_stop, kCoalescingTimeout, has_untried_row)) return;
      continue;
    }
    Slot& slot = get_slot(trial_index_++);
    if (slot.state == State::finished || slot.row.is_hard()) continue;
    slot.state = State::running;
    lock.unlock();
    slot.row.run_trial(round_stop, limit);
    lock.lock();
    release_slot(slot);
  }
}

void RowScheduler::defer_head_row() {
  Slot& head = get_slot(head_index_);
  deferred_slots_.emplace_back(std::move(head.row), std::exchange(head.bytes, 0));
  head.state = State::deferred;
  advance_head();
}

void RowScheduler::run_deferred_row(std::unique_lock<std::mutex>& lock, unsigned threads) {
  const auto slot = std::ranges::min_element(
      deferred_slots_, {}, [](const Slot& candidate) { return candidate.row.get_search_time(); });
  const auto limit = deferred_slots_.size() == 1 ? RowSearch::Duration::max()
                                                 : 2 * slot->row.get_search_time() + kMinTimeSlice;
  std::stop_source preemption;
  preemption_ = preemption;
  lock.unlock();
  const std::stop_callback forward_stop(stop_, [&] { preemption.request_stop(); });
  slot->row.run_to_end(preemption.get_token(), threads, limit);
  lock.lock();
  if (!slot->row.is_finished()) return;
  release_slot(slots_.emplace_back(std::move(*slot)));
  deferred_slots_.erase(slot);
}

void RowScheduler::release_slot(Slot& slot) {
  slot.state = slot.row.is_finished() ? State::finished : State::waiting;
  if (slot.state != State::finished) return;
  --unfinished_count_;
  advance_head();
}

void RowScheduler::advance_head() {
  const bool none_was_ready = head_index_ == begin_index_;
  while (head_index_ != get_end_index() && get_slot(head_index_).state >= State::finished) {
    ++head_index_;
  }
  if (head_index_ != begin_index_ && (none_was_ready || unfinished_count_ == 0)) {
    row_finished_.notify_one();
  }
}

std::vector<RowSearch> RowScheduler::take_finished_rows() {
  std::unique_lock lock(mutex_);
  std::vector<RowSearch> rows;
  // Repeats if every slot was a deferred row's.
  do {
    undelivered_index_ = begin_index_;
    rows_delivered_.notify_one();
    row_finished_.wait(lock, [&] { return head_index_ != begin_index_ || has_search_ended_; });
    row_finished_.wait_for(lock, kCoalescingTimeout,
                           [&] { return unfinished_count_ == 0 || has_search_ended_; });
    rows.reserve(head_index_ - begin_index_);
    for (; begin_index_ != head_index_; ++begin_index_) {
      Slot& slot = slots_.front();
      window_bytes_ -= slot.bytes;
      if (slot.state == State::finished) rows.push_back(std::move(slot.row));
      slots_.pop_front();
    }
  } while (rows.empty() && !has_search_ended_);
  return rows;
}

void RowScheduler::wait_until_delivered() {
  std::unique_lock lock(mutex_);
  rows_delivered_.wait(lock, stop_, [&] {
    return undelivered_index_ == get_end_index() && deferred_slots_.empty();
  });
}

}  // namespace minsalt::detail
