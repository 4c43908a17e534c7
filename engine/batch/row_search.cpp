#include "batch/row_search.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "checkpoint/checkpoint_file.hpp"
#include "minsalt/detail/fingerprint.hpp"
#include "minsalt/detail/ordered_search.hpp"

namespace minsalt::detail {
namespace {

// Salts a second on one thread, for the fastest hash.
constexpr double kMaxThreadRate = 5e8;
// Bounds the copies that a search makes of the hits that it is resumed with.
constexpr std::ptrdiff_t kRestoredHitsPerCall = 4096;
// From this many hits on, a row reserves its whole count. Untouched pages are not resident, while
// growing would hold two copies.
constexpr std::size_t kMinHitCountToReserve = std::size_t{1} << 16;

double estimate_salt_count(const ValidJob& job) {
  const double all = static_cast<double>(job.range().to - job.range().from) + 1;
  return job.best() ? all : std::min(all, static_cast<double>(job.count()) / job.probability());
}

bool is_resumable(const ValidJob& job, std::optional<std::uint64_t> next, std::size_t hit_count) {
  return next && *next >= job.range().from && *next <= job.range().to &&
         (job.best() ? hit_count <= 1 : hit_count < job.count());
}

}  // namespace

bool check_batch_options(const BatchOptions& options) {
  RunOptions run{options.threads, options.grain, options.strategy, options.backend};
  run.devices = options.devices;
  return make_workload(ValidJob({.message = "{salt}", .zero_bits = 0}), run).uses_cpu;
}

RowSearch::RowSearch(BatchRow row, std::uint64_t index, const RowContext& context)
    : context_(&context), index_(index), result_{{}, std::move(row.id), row.line} {
  result_.output = std::move(row.output);
  result_.columns = std::move(row.columns);
  if (!row.job) {
    set_error(std::move(row.job.error()));
    return;
  }
  job_ = std::move(*row.job);
  result_.search = SearchResult{Status::stopped, {}, job_.from};
  if (!context.options.output.empty() && job_.filter && job_.filter_name.empty()) {
    require_name("filter_name");
  }
}

const BatchResult& RowSearch::validate() {
  if (result_.valid_job || !result_.search) return result_;
  try {
    const ValidJob& job = result_.valid_job.emplace(job_);
    if (context_->options.computes_fingerprints || !context_->options.output.empty()) {
      // The number in front is the version of the result line's format.
      result_.job = "1-" + fingerprint(job).substr(0, 16);
    }
  } catch (const std::invalid_argument& error) {
    set_error(error.what());
  }
  return result_;
}

void RowSearch::validate_workload() {
  if (!result_.search) return;
  try {
    make_workload(*result_.valid_job,
                  {.strategy = context_->options.strategy, .backend = context_->options.backend});
  } catch (const std::invalid_argument& error) {
    set_error(error.what());
  }
}

std::optional<std::vector<Hit>> RowSearch::verify_hits(const Checkpoint& saved) const {
  const ValidJob& job = *result_.valid_job;
  std::vector<Hit> hits;
  hits.reserve(saved.salts.size() < kMinHitCountToReserve ? saved.salts.size() : job.count());
  for (const std::uint64_t salt : saved.salts) {
    if (salt < job.range().from || salt > job.range().to) return std::nullopt;
    if ((!hits.empty() && salt <= hits.back().salt) || (saved.next && salt >= *saved.next))
      return std::nullopt;
    if (!job.accepts(hits.emplace_back(job.hash(salt)))) return std::nullopt;
  }
  return hits;
}

void RowSearch::restore_position(const Checkpoint& saved) {
  if (!is_resumable(*result_.valid_job, saved.next, saved.salts.size())) return;
  if (auto hits = verify_hits(saved)) {
    result_.search = SearchResult{Status::stopped, std::move(*hits), saved.next};
  }
}

void RowSearch::restore_result(Status status, const Checkpoint& saved) {
  if ((status == Status::found) != (saved.salts.size() == job_.count)) return;
  if (auto hits = verify_hits(saved)) {
    result_.search = SearchResult{status, std::move(*hits), saved.next};
    is_finished_ = true;
  }
}

void RowSearch::run_trial(const std::stop_token& stop, Duration limit) {
  validate();
  if (is_finished_) return;
  is_hard_ =
      !context_->uses_cpu || estimate_salt_count(*result_.valid_job) >
                                 kMaxThreadRate * std::chrono::duration<double>(limit).count();
  if (!is_hard_) run_until({.threads = 1, .stop = stop}, limit);
  is_hard_ = is_hard_ || search_time_ >= limit;
}

void RowSearch::run_to_end(const std::stop_token& stop, unsigned threads, Duration limit) {
  validate();
  RunOptions run{.threads = threads, .stop = stop, .devices = context_->options.devices};
  run.progress_interval = context_->options.progress_interval;
  run.on_progress = [this](Progress progress) {
    if (!job_.best) progress.hits = result_.search->hits;
    context_->on_progress({index_, result_.id, result_.line, *result_.valid_job, progress});
  };
  if (!context_->options.output.empty() && !is_finished_) {
    // Named by the job alone, so that the row finds it again after it has moved in the input.
    std::string path = context_->options.output.native() + '.' + result_.job + ".checkpoint";
    // A save waits for the disk, so a row gets a checkpoint only after one interval.
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) run_until(run, CheckpointOptions{}.interval);
    saves_checkpoint_ = !is_finished_;
    if (saves_checkpoint_) checkpoint_path_ = std::move(path);
  }
  run_until(std::move(run), limit);
}

void RowSearch::run_until(RunOptions run, Duration limit) {
  if (is_finished_) return;
  const BatchOptions& options = context_->options;
  run.strategy = options.strategy;
  run.backend = options.backend;
  run.grain = options.grain != 0 ? options.grain : options.profile.grain_for(job_.hash, run);
  run.on_warning = context_->on_warning;
  // The row holds the only copy of its hits, across any number of resumed searches.
  run.keep_hits = job_.best;
  if (!job_.best) run.on_hits = [this](std::span<const Hit> hits) { append_new_hits(hits); };
  const Duration timeout = options.row_timeout.value_or(Duration::max());
  limit = std::min(limit, timeout);
  // Repeats if the deadline passed while the process was suspended, or a checkpoint save failed.
  do {
    const Duration start = context_->get_time();
    if (limit != Duration::max()) {
      run.deadline = std::chrono::steady_clock::now() + (limit - search_time_);
    }
    resume_search(run);
    search_time_ += context_->get_time() - start;
    is_finished_ =
        is_finished_ || result_.search->status != Status::stopped || search_time_ >= timeout;
  } while (!is_finished_ && search_time_ < limit && !run.stop.stop_requested());
}

void RowSearch::resume_search(const RunOptions& run) {
  Workload<Hit> workload;
  try {
    workload =
        make_workload(*result_.valid_job, run, {.dropped_ids = &context_->dropped_device_ids});
  } catch (const std::invalid_argument& error) {
    set_error(error.what());
    return;
  }
  SearchResult& total = *result_.search;
  const auto add_to_total = [&](SearchResult last) {
    last.hashes += total.hashes;
    last.seconds += total.seconds;
    for (const DeviceUsage& device : total.devices) {
      const auto same = std::ranges::find(last.devices, device.id, &DeviceUsage::id);
      (same == last.devices.end() ? last.devices.emplace_back(device.id) : *same).hashes +=
          device.hashes;
    }
    if (!run.keep_hits) last.hits = std::move(total.hits);
    total = std::move(last);
  };
  const auto disable_checkpoint = [&](const std::system_error& error) {
    saves_checkpoint_ = false;
    context_->on_warning(std::format("{}; the row continues without a checkpoint", error.what()));
  };
  OrderedSearch search(workload, workload.goal, run);
  try {
    if (saves_checkpoint_) search.open_checkpoint({checkpoint_path_});
  } catch (const std::system_error& error) {
    disable_checkpoint(error);
  }
  for (const std::span<const Hit> hits :
       std::span(total.hits) | std::views::chunk(kRestoredHitsPerCall)) {
    search.restore(hits.back().salt + 1, hits);
  }
  search.restore(total.next, {});
  search.run_local_workers();
  try {
    add_to_total(search.take_result());
  } catch (const RunError<SearchResult>& error) {
    if (!search.has_save_failed()) throw;
    add_to_total(error.get_result());
    disable_checkpoint(error);
  }
}

// A resumed search reports the hits that it was restored with as well.
void RowSearch::append_new_hits(std::span<const Hit> hits) {
  std::vector<Hit>& kept = result_.search->hits;
  for (const Hit& hit : hits) {
    if (!kept.empty() && hit.salt <= kept.back().salt) continue;
    if (kept.size() == kMinHitCountToReserve) kept.reserve(job_.count);
    kept.push_back(hit);
  }
}

void RowSearch::set_error(std::string error) {
  result_.search = std::unexpected(std::move(error));
  result_.job = "1-0000000000000000";
  is_finished_ = true;
}

std::size_t RowSearch::estimate_bytes() const {
  std::size_t sum = (result_.output ? 4 : 2) * job_.message.size() +
                    std::min(job_.count, kMaxCount) * sizeof(Hit);
  for (const std::string* text : {&job_.alphabet, &job_.prefix, &job_.suffix, &job_.mask,
                                  &job_.below, std::get_if<std::string>(&result_.id)}) {
    if (text != nullptr) sum += text->size();
  }
  // The parsed form of a pattern has a mask and a value.
  for (const std::string& pattern : job_.patterns) sum += 2 * (pattern.size() + sizeof(Digest));
  for (const RowColumn& column : result_.columns) sum += sizeof(column) + column.value.size();
  return sum;
}

}  // namespace minsalt::detail
