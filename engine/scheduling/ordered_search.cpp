#include "minsalt/detail/ordered_search.hpp"

#include <stdexcept>
#include <utility>

#include "exit_guard.hpp"
#include "scheduling/arena.hpp"
#include "scheduling/result_reporter.hpp"

namespace minsalt::detail {
namespace {

// Approximate cost of initializing a task_arena and waking its workers.
constexpr auto kCallerOnlyDuration = std::chrono::microseconds(100);
// A waiting worker is notified of new work, and polls for the stop token and the deadline.
constexpr auto kStopPollInterval = std::chrono::milliseconds(10);
constexpr std::size_t kRestoreBatchSize = 4096;

// A chunk should take about a thousand times as long as its turn under the lock, and longer where
// many threads share the lock.
ChunkPolicy make_cpu_chunk_policy(unsigned thread_count) {
  return {Seconds(10e-6),
          std::clamp(thread_count * Seconds(10e-6), Seconds(250e-6), Seconds(2e-3))};
}

}  // namespace

// The body of the parallel_reduce. It draws ascending ranges from the scheduler, since splitting
// the whole range recursively would send every thread but one far above the answer.
template <class Match>
class OrderedSearch<Match>::CpuWorker final : public ReductionBody {
 public:
  CpuWorker(OrderedSearch& search, ChunkSizer initial_sizer)
      : sizer(initial_sizer),
        split_sizer(initial_sizer),
        accumulator(search.make_accumulator()),
        search_(search) {}

  std::unique_ptr<ReductionBody> split() const override {
    return std::make_unique<CpuWorker>(search_, split_sizer);
  }

  void run() override {
    search_.abort_on_exception([&] { search_.run_worker(*this); });
  }

  void join(ReductionBody& other) override {
    search_.abort_on_exception(
        [&] { accumulator.join(std::move(static_cast<CpuWorker&>(other).accumulator)); });
  }

  ChunkSizer sizer;
  /// What split() starts from, since `sizer` changes meanwhile.
  ChunkSizer split_sizer;
  MatchAccumulator<Match> accumulator;
  ScanFunction<Match> scan;

 private:
  OrderedSearch& search_;
};

template <class Match>
OrderedSearch<Match>::OrderedSearch(const Workload<Match>& workload, const Request& goal,
                                    const RunOptions& options)
    : workload_(workload),
      goal_(goal),
      options_(options),
      cpu_chunk_policy_(make_cpu_chunk_policy(1)),
      scheduler_(goal, RangeScheduler<Match>::kMaxBufferedCount, workload.score_order),
      accumulator_(make_accumulator()) {
  if (!ResultReporter<Match>::has_callbacks(options)) return;
  reporter_ = std::make_unique<ResultReporter<Match>>(options, goal.is_minimizing);
  next_delivery_time_ = start_time_;
}

template <class Match>
OrderedSearch<Match>::~OrderedSearch() {
  stop_delivery_thread();
}

template <class Match>
void OrderedSearch<Match>::open_checkpoint(const CheckpointOptions& options) {
  require_name(workload_.missing_name_field);
  CheckpointFile file(options, workload_.get_fingerprint(), goal_.range, goal_.max_match_count);
  // Every match is evaluated again, so not even a file with a valid checksum reports a false one.
  std::vector<Match> matches;
  file.for_each_saved_position([&](std::uint64_t position) {
    const std::optional<Match> match = workload_.evaluate(position);
    if (!match) file.refuse_as_corrupt(std::to_string(position) + " is not a match");
    matches.push_back(*match);
    if (matches.size() < kRestoreBatchSize) return;
    restore(get_successor(position), std::exchange(matches, {}));
  });
  restore(file.get_saved_next(), matches);
  // A path that cannot be written fails now, and not after the work.
  if (scheduler_.get_status() == Status::stopped) file.check_writable();
  if (!reporter_)
    reporter_ = std::make_unique<ResultReporter<Match>>(options_, goal_.is_minimizing);
  reporter_->checkpoint.emplace(std::move(file));
  next_delivery_time_ = start_time_;
}

template <class Match>
void OrderedSearch<Match>::restore(std::optional<std::uint64_t> next,
                                   std::span<const Match> matches) {
  Lock lock(mutex_);
  // A worker's range holds fewer than 2^64 positions, so the whole of that range takes two.
  while (scheduler_.get_next_position() && (!next || *next > *scheduler_.get_watermark())) {
    const std::uint64_t size = next ? *next - *scheduler_.get_watermark() : kLastSalt;
    const Range range = *scheduler_.acquire_range(size);
    const auto get_position = MatchTraits<Match>::get_position;
    const std::span inside(std::ranges::lower_bound(matches, range.from, {}, get_position),
                           std::ranges::upper_bound(matches, range.to, {}, get_position));
    record_range(lock, {range, range.to - range.from + 1, inside}, accumulator_, start_time_);
  }
}

template <class Match>
void OrderedSearch<Match>::enable_async_workers() {
  start_delivery_thread();
  const Lock lock(mutex_);
  has_async_workers_ = true;
}

template <class Match>
void OrderedSearch<Match>::run_local_workers() {
  CpuWorker worker(*this, ChunkSizer(workload_.min_chunk_size));
  if (workload_.starts_on_caller && workload_.uses_cpu) run_worker(worker, kCallerOnlyDuration);
  if (is_running()) {
    // One thread runs its own callbacks, and so starts no other. It never waits for a disk.
    if (options_.threads != 1 || workload_.run_devices || (reporter_ && reporter_->checkpoint)) {
      start_delivery_thread();
    }
    const auto run_devices = [this](const std::stop_token& stop) {
      abort_on_exception([&] { workload_.run_devices(*this, stop); });
    };
    if (workload_.uses_cpu) {
      const auto device_thread = workload_.run_devices ? std::jthread(run_devices) : std::jthread();
      run_cpu_workers(worker);
    } else {
      run_devices({});
      // Exiting ends every device, and an error about that would terminate the process.
      if (is_process_exiting()) run_cpu_workers(worker);
    }
  }
  const Lock lock(mutex_);
  accumulator_.join(std::move(worker.accumulator));
}

template <class Match>
void OrderedSearch<Match>::run_cpu_workers(CpuWorker& worker) {
  if (options_.threads == 1 || workload_.is_sequential) {
    worker.run();
    return;
  }
  Arena arena(options_.threads);
  cpu_chunk_policy_ = make_cpu_chunk_policy(arena.get_thread_count());
  worker.split_sizer = worker.sizer;
  arena.reduce(worker);
}

// A worker holds one grain of positions, and scans it in chunks that are sized by the clock, so a
// huge grain delays no stop. Completing one chunk and acquiring the next share a critical section.
template <class Match>
void OrderedSearch<Match>::run_worker(CpuWorker& worker, Clock::duration max_duration) {
  if (!worker.scan) {
    worker.scan =
        workload_.make_scan_function([this](std::string text) { add_warning(std::move(text)); });
  }
  std::vector<Match> matches;
  std::optional<Range> held;
  Clock::time_point now = Clock::now();
  const Clock::time_point worker_start_time = now;
  Lock lock = lock_mutex();
  while (now - worker_start_time < max_duration && is_running(now)) {
    const std::uint64_t chunk_size = worker.sizer.get_size();
    if (!held) held = scheduler_.acquire_range(options_.grain == 0 ? chunk_size : options_.grain);
    const auto request = held ? scheduler_.make_request(held->first(chunk_size)) : std::nullopt;
    if (!request) {
      if (held) {
        scheduler_.requeue_range(std::exchange(held, std::nullopt)->from);
      } else if (has_async_workers_ || scheduler_.get_next_position()) {
        work_available_.wait_for(lock, kStopPollInterval);
        now = Clock::now();
      } else {
        break;
      }
      continue;
    }
    lock.unlock();

    const Range chunk = request->range;
    CompletedRange<Match> completed{*held, chunk.to - chunk.from + 1};
    matches.clear();
    try {
      completed.tried_count = worker.scan(*request, matches);
    } catch (...) {
      // The matches below the exception still count: they may complete the goal.
      completed.checked_count =
          matches.empty() ? 0 : MatchTraits<Match>::get_position(matches.back()) - chunk.from + 1;
      completed.error = std::current_exception();
    }
    completed.matches = matches;
    const Clock::time_point chunk_start_time = std::exchange(now, Clock::now());
    worker.sizer.record_chunk(cpu_chunk_policy_, completed.checked_count, now - chunk_start_time,
                              now - start_time_);
    held = completed.error || chunk.to == held->to ? std::nullopt
                                                   : std::optional(Range{chunk.to + 1, held->to});
    lock = lock_mutex();
    record_range(lock, completed, worker.accumulator, now);
  }
  if (held) scheduler_.requeue_range(held->from);
}

template <class Match>
std::optional<RangeRequest<Match>> OrderedSearch<Match>::acquire_range(std::uint64_t size) {
  const Lock lock = lock_mutex();
  const auto range = is_running(Clock::now()) ? scheduler_.acquire_range(size) : std::nullopt;
  return range ? scheduler_.make_request(*range) : std::nullopt;
}

template <class Match>
void OrderedSearch<Match>::complete_range(const CompletedRange<Match>& completed) {
  Lock lock = lock_mutex();
  record_range(lock, completed, accumulator_, Clock::now());
  const Range range = completed.range;
  if (completed.error || completed.checked_count > range.to - range.from) return;
  scheduler_.requeue_range(range.from + completed.checked_count);
  work_available_.notify_all();
}

template <class Match>
void OrderedSearch<Match>::record_range(Lock& lock, const CompletedRange<Match>& completed,
                                        MatchAccumulator<Match>& accumulator,
                                        Clock::time_point now) {
  tried_count_ += completed.tried_count;
  if (completed.checked_count != 0) {
    scheduler_.complete_range(completed.range.first(completed.checked_count), completed.matches);
  }
  if (completed.error) {
    scheduler_.fail_range(completed.range.from + completed.checked_count, completed.error);
  }
  if (!completed.matches.empty()) {
    if (scheduler_.get_best()) accumulator.discard_below(*scheduler_.get_best());
    accumulator.add_matches(completed.matches);
  }
  if (has_async_workers_ && !is_running(now)) work_available_.notify_all();
  if (!scheduler_.has_certain_matches() && now < next_delivery_time_) return;
  if (!delivery_thread_.joinable()) {
    is_delivery_due_ = true;
    deliver_results(lock);
  } else if (!std::exchange(is_delivery_due_, true)) {
    delivery_due_.notify_one();
  }
}

// Without a delivery thread there is one worker or no reporter, so deliveries never overlap.
template <class Match>
void OrderedSearch<Match>::deliver_results(Lock& lock, bool is_last) {
  std::vector<Match> matches = scheduler_.take_certain_matches();
  work_available_.notify_all();
  if (!reporter_) return;
  if (scheduler_.get_best()) matches.assign(1, *scheduler_.get_best());
  typename ResultReporter<Match>::Update update{
      std::move(matches), std::exchange(warnings_, {}),           list_device_usage(),
      make_progress(),    std::exchange(is_delivery_due_, false), is_last};
  lock.unlock();
  std::exception_ptr error;
  try {
    reporter_->report(std::move(update));
    error = reporter_->callback_error;
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  next_delivery_time_ = start_time_ + std::chrono::ceil<Clock::duration>(reporter_->get_due_time());
  if (!outcome_.error) outcome_.error = error;
  if (!outcome_.run_error) outcome_.run_error = reporter_->save_error;
  is_aborted_ = is_aborted_ || error || reporter_->save_error;
}

template <class Match>
void OrderedSearch<Match>::start_delivery_thread() {
  const Lock starting_lock(mutex_);
  if (!reporter_ || delivery_thread_.joinable()) return;
  delivery_thread_ = std::thread([this] {
    Lock lock(mutex_);
    while (true) {
      delivery_due_.wait(lock, [&] { return is_delivery_due_ || is_delivery_closed_; });
      if (is_delivery_closed_) return;
      deliver_results(lock);
    }
  });
}

template <class Match>
void OrderedSearch<Match>::stop_delivery_thread() {
  if (!delivery_thread_.joinable()) return;
  Lock lock(mutex_);
  is_delivery_closed_ = true;
  lock.unlock();
  delivery_due_.notify_one();
  delivery_thread_.join();
}

template <class Match>
void OrderedSearch<Match>::add_device_hashes(std::string_view device_id, std::uint64_t count) {
  const Lock lock = lock_mutex();
  auto device = std::ranges::lower_bound(devices_, device_id, {}, &DeviceUsage::id);
  if (device == devices_.end() || device->id != device_id) {
    device = devices_.insert(device, {std::string(device_id)});
  }
  device->hashes += count;
  tried_count_ += count;
}

template <class Match>
std::vector<DeviceUsage> OrderedSearch<Match>::list_device_usage() const {
  std::vector<DeviceUsage> usage;
  std::uint64_t cpu_count = tried_count_;
  for (const DeviceUsage& device : devices_) cpu_count -= device.hashes;
  if (workload_.uses_cpu || cpu_count != 0) usage.emplace_back("cpu", cpu_count);
  usage.append_range(devices_);
  return usage;
}

template <class Match>
std::optional<std::uint64_t> OrderedSearch<Match>::get_next_position() const {
  const Lock lock = lock_mutex();
  return scheduler_.get_next_position();
}

template <class Match>
Progress OrderedSearch<Match>::get_progress() const {
  const Lock lock = lock_mutex();
  return make_progress();
}

template <class Match>
Progress OrderedSearch<Match>::make_progress() const {
  return {scheduler_.get_watermark(), tried_count_, get_age().count(),
          scheduler_.get_taken_count()};
}

template <class Match>
void OrderedSearch<Match>::add_warning(std::string text) {
  const Lock lock(mutex_);
  last_warning_ = text;
  warnings_.push_back(std::move(text));
  next_delivery_time_ = start_time_;
  is_delivery_due_ = true;
  delivery_due_.notify_one();
}

template <class Match>
void OrderedSearch<Match>::abort(std::exception_ptr error) {
  const Lock lock(mutex_);
  is_aborted_ = true;
  if (!outcome_.error) outcome_.error = std::move(error);
  work_available_.notify_all();
}

template <class Match>
bool OrderedSearch<Match>::is_running() const {
  const Lock lock = lock_mutex();
  return is_running(Clock::now());
}

template <class Match>
bool OrderedSearch<Match>::is_running(Clock::time_point now) const {
  return !is_aborted_ && scheduler_.get_status() == Status::stopped && !scheduler_.get_error() &&
         !options_.stop.stop_requested() && !(options_.deadline && now >= *options_.deadline);
}

// The critical sections take tens of nanoseconds, and sleeping on the mutex takes microseconds.
template <class Match>
OrderedSearch<Match>::Lock OrderedSearch<Match>::lock_mutex() const {
  for (int attempt = 0; attempt < 64; ++attempt) {
    if (mutex_.try_lock()) return {mutex_, std::adopt_lock};
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
  }
  return Lock(mutex_);
}

template <class Match>
MatchAccumulator<Match> OrderedSearch<Match>::make_accumulator() const {
  // FindResult::value does not depend on keep_hits.
  const bool is_kept =
      options_.keep_hits || (std::same_as<Match, ScoredValue> && goal_.max_match_count == 1);
  return {is_kept ? goal_.max_match_count : 0, goal_.is_minimizing};
}

template <class Match>
SearchOutcome<Match> OrderedSearch<Match>::finish() {
  stop_delivery_thread();
  Lock lock(mutex_);
  if (scheduler_.get_status() == Status::stopped && is_running(Clock::now())) {
    outcome_.run_error = std::system_error(std::make_error_code(std::errc::io_error),
                                           "no worker is left (" + last_warning_ + ')');
  }
  deliver_results(lock, true);
  outcome_.status = scheduler_.get_status();
  outcome_.end = make_progress();
  devices_ = list_device_usage();
  outcome_.end.devices = devices_;
  outcome_.matches = accumulator_.take_result(outcome_.end.next, workload_.score_order);
  if (!outcome_.error) outcome_.error = scheduler_.get_error();
  return std::move(outcome_);
}

template <class Match>
OrderedSearch<Match>::Result OrderedSearch<Match>::take_result() {
  SearchOutcome<Match> outcome = finish();
  if (outcome.error) std::rethrow_exception(outcome.error);
  Result result =
      MatchTraits<Match>::make_result(outcome.status, std::move(outcome.matches), outcome.end);
  if (workload_.annotate_result) workload_.annotate_result(result);
  if (outcome.run_error) throw RunError<Result>(*outcome.run_error, std::move(result));
  return result;
}

template <class Match>
bool OrderedSearch<Match>::has_save_failed() const {
  return reporter_ && reporter_->save_error;
}

template class OrderedSearch<Hit>;
template class OrderedSearch<ScoredValue>;

}  // namespace minsalt::detail
