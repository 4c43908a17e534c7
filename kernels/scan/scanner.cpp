#include "minsalt/detail/scanner.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "layout/prefilter.hpp"
#include "scan/hit_collector.hpp"
#include "scan/kernel_cache.hpp"

namespace minsalt::detail {

class ThreadScanner::State {
 public:
  State(Scanner& scanner, std::function<void(std::string)> on_warning)
      : job_(scanner.job_), kernels_(scanner.kernels_.get()), on_warning_(std::move(on_warning)) {}

  std::uint64_t scan(const ScanRequest& request, std::vector<Hit>& hits) {
    if (kernels_ == nullptr) return scan_with_reference(job_, request, hits);
    HitCollector collector(job_, request, hits);
    for (Range rest = request.salts;;) {
      select_kernel(rest.from);
      const std::uint64_t last =
          scan_strips({rest.from, std::min(rest.to, choice_.salts.to)}, collector);
      unreported_count_ += last - rest.from + 1;
      if (last == rest.to || collector.is_full()) return last - request.salts.from + 1;
      rest.from = last + 1;
    }
  }

 private:
  void select_kernel(std::uint64_t salt) {
    if (cursor_ && choice_.salts.from <= salt && salt <= choice_.salts.to &&
        unreported_count_ < choice_.refresh_count) {
      return;
    }
    KernelCache::Choice choice = kernels_->get_kernel(salt, std::exchange(unreported_count_, 0));
    if (on_warning_) std::ranges::for_each(choice.warnings, std::ref(on_warning_));
    if (choice.kernel != choice_.kernel) {
      const Kernel::Shape& shape = choice.kernel->shape();
      words_ = Rows({shape.word_bytes, shape.lanes, kernels_->prefilter_words().size()},
                    shape.strip_rows());
      cursor_ = choice.kernel->cursor();
      if (choice.condition) {
        flags_ = Rows({shape.word_bytes, shape.lanes, 1}, shape.strip_rows());
        scratch_ = choice.condition->make_scratch();
        flag_prefilter_.masks[0] = flag_prefilter_.values[0] =
            choice.condition->get_required_flags();
      }
    }
    choice_ = std::move(choice);
  }

  void update_prefilter(const std::optional<Digest>& bound) {
    if (prefilter_ && bound == prefilter_bound_) return;
    prefilter_ = make_prefilter(job_.parsed(), bound, kernels_->prefilter_words());
    zero_byte_threshold_ = get_zero_byte_threshold(job_.parsed(), bound);
    prefilter_bound_ = bound;
  }

  // The strip's first lane from `lane` that passes the whole prefilter; `end` or more if none does.
  // The flags are computed only if some lane passes the comparison of masked words.
  std::size_t find_candidate(std::size_t lane, std::size_t end) {
    const auto find_match = kernels_->target().find_candidate;
    while (true) {
      lane = find_match(words_, *prefilter_, lane, end);
      if (lane >= end || !choice_.condition) return lane;
      if (!std::exchange(has_flags_, true)) {
        choice_.condition->compute_flags(words_, divide_up(end, words_.format().lanes),
                                         zero_byte_threshold_, scratch_, flags_);
      }
      const std::size_t flagged_lane = find_match(flags_, flag_prefilter_, lane, end);
      if (flagged_lane == lane || flagged_lane >= end) return flagged_lane;
      lane = flagged_lane;
    }
  }

  // Hashes `salts` strip by strip, until the collector is full. Returns the last salt hashed.
  std::uint64_t scan_strips(Range salts, HitCollector& collector) {
    const Kernel::Shape& shape = choice_.kernel->shape();
    const std::size_t strip_size = shape.strip_rows() * shape.lanes;
    update_prefilter(collector.get_bound());
    while (true) {
      const std::uint64_t inner = salts.from % shape.inner_count;
      const std::size_t begin = inner % shape.lanes;
      const Range strip = salts.first(std::min(shape.inner_count - inner, strip_size - begin));
      const std::size_t end = begin + (strip.to - strip.from) + 1;
      cursor_->hash(salts.from / shape.inner_count, inner / shape.lanes, shape.rows_for(end),
                    words_);
      has_flags_ = false;
      for (std::size_t lane = begin; (lane = find_candidate(lane, end)) < end; ++lane) {
        if (!collector.check_salt(strip.from + (lane - begin))) continue;
        if (collector.is_full()) return strip.to;
        update_prefilter(collector.get_bound());
      }
      if (strip.to == salts.to) return strip.to;
      salts.from = strip.to + 1;
    }
  }

  const ValidJob& job_;
  KernelCache* kernels_;
  std::function<void(std::string)> on_warning_;
  KernelCache::Choice choice_;
  /// Salts hashed since the cache was last asked.
  std::uint64_t unreported_count_ = 0;
  std::unique_ptr<Kernel::Cursor> cursor_;
  Rows words_;
  std::optional<Prefilter> prefilter_;
  std::optional<Digest> prefilter_bound_;
  // The remaining members serve `choice_.condition`.
  unsigned zero_byte_threshold_ = 0;
  Rows scratch_;
  Rows flags_;
  Prefilter flag_prefilter_;
  /// Whether `flags_` belongs to the strip in `words_`.
  bool has_flags_ = false;
};

ThreadScanner::ThreadScanner(Scanner& scanner, std::function<void(std::string)> on_warning)
    : state_(std::make_unique<State>(scanner, std::move(on_warning))) {}
ThreadScanner::ThreadScanner(ThreadScanner&&) noexcept = default;
ThreadScanner& ThreadScanner::operator=(ThreadScanner&&) noexcept = default;
ThreadScanner::~ThreadScanner() = default;

std::uint64_t ThreadScanner::scan(const ScanRequest& request, std::vector<Hit>& hits) {
  return state_->scan(request, hits);
}

Scanner::Scanner(ValidJob job, std::string_view backend) : job_(std::move(job)) {
  if (backend == kReferenceBackend) return;
  const Backend& chosen = choose_backend(processor_backends(), backend, job_.parsed());
  kernels_ = std::make_unique<KernelCache>(job_.parsed(), chosen, chosen.name == backend);
}

Scanner::~Scanner() = default;

std::string_view Scanner::get_backend() const {
  return kernels_ ? kernels_->backend() : kReferenceBackend;
}

std::uint64_t Scanner::get_min_chunk_size() const {
  if (!kernels_) return 1;
  const Target::Hasher& hasher = kernels_->target().hasher(job_.parsed().hash);
  // Timing a chunk costs as much as a few groups of chains, unless the message is long.
  return hasher.lanes * hasher.chains * (job_.parsed().message.after.size() < 1024 ? 4 : 1);
}

std::uint64_t scan_with_reference(const ValidJob& job, const ScanRequest& request,
                                  std::vector<Hit>& hits) {
  HitCollector collector(job, request, hits);
  for (std::uint64_t salt = request.salts.from;; ++salt) {
    collector.check_salt(salt);
    if (salt == request.salts.to || collector.is_full()) return salt - request.salts.from + 1;
  }
}

}  // namespace minsalt::detail
