#include "gpu/gpu_scanner.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <format>
#include <future>
#include <limits>
#include <map>
#include <random>

#include "exit_guard.hpp"
#include "gpu/background_task.hpp"
#include "gpu/device_registry.hpp"
#include "minsalt/score.hpp"

namespace minsalt::detail {
namespace {

// Bounds the delay of a stop, and stays far below a display's watchdog.
constexpr double kMaxLaunchSeconds = 0.05;
// A CPU device runs this many operations in about that time, so it is safe for a first launch.
constexpr double kFirstLaunchOperations = 1e8;
// A slow filter ends a result early after this long.
constexpr std::chrono::milliseconds kMaxFilterTime{25};

// A kernel that has passed its self-test on one device.
struct TestedKernel {
  TestedKernel(std::shared_ptr<Device> owner, const ValidJob& job, std::uint64_t salt)
      : device(std::move(owner)),
        kernel(job, salt, device->get_target()),
        program(device->compile(kernel.get_source())) {
    const std::unique_ptr<Launcher> launcher = device->create_launcher();
    for (const PlannedLaunch& launch : kernel.plan_self_test()) {
      launcher->start(program, launch.input);
      const LaunchOutput output = launcher->wait();
      min_launch_seconds = std::min(min_launch_seconds, output.seconds);
      try {
        if (!kernel.verify_output(launch, output.words))
          throw std::runtime_error("more candidates than salts that pass the prefilter");
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(std::format("self-test failed: {}", error.what()));
      }
    }
  }

  std::shared_ptr<Device> device;
  GpuKernel kernel;
  std::shared_ptr<const DeviceProgram> program;
  double min_launch_seconds = std::numeric_limits<double>::infinity();
};

using KernelFuture = std::shared_future<std::shared_ptr<const TestedKernel>>;

// The thread owns all that it uses, so nothing has to wait for it.
KernelFuture compile_in_background(std::shared_ptr<Device> device, ValidJob job,
                                   std::uint64_t salt) {
  return run_in_background([device = std::move(device), job = std::move(job), salt] {
    const ExitGuard guard;
    return std::make_shared<const TestedKernel>(device, job, salt);
  });
}

class GpuScanner final : public DeviceScanner {
 public:
  GpuScanner(std::string device_id, std::shared_ptr<Device> device, ValidJob job)
      : device_id_(std::move(device_id)), device_(std::move(device)), job_(std::move(job)) {
    report_device_errors([&] {
      for (std::size_t i = 0; i < kMaxSubmissionCount; ++i)
        idle_launchers_.push_back(device_->create_launcher());
    });
  }

  void prepare(std::uint64_t salt) override {
    require_in_job_range({salt, salt});
    report_device_errors([&] { wait_for_kernel(salt); });
  }

  bool is_prepared(std::uint64_t salt) const override {
    const auto found = kernels_.find(get_salt_length_range(job_, salt).from);
    return found != kernels_.end() &&
           found->second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  void submit(Range salts, std::uint64_t max_hit_count, std::optional<Digest> bound) override {
    require_in_job_range(salts);
    if (idle_launchers_.empty())
      throw std::logic_error(
          "DeviceScanner::submit: kMaxSubmissionCount submissions are in flight");
    salts.to = std::min(salts.to, get_salt_length_range(job_, salts.from).to);
    report_device_errors([&] {
      submissions_.push_back({salts, max_hit_count, bound, wait_for_kernel(salts.from),
                              std::move(idle_launchers_.back())});
      idle_launchers_.pop_back();
      start_launch(submissions_.back());
    });
  }

  DeviceScanResult wait() override {
    if (submissions_.empty()) throw std::logic_error("DeviceScanner::wait: nothing was submitted");
    Submission submission = std::move(submissions_.front());
    submissions_.pop_front();
    DeviceScanResult result;
    std::vector<Hit> candidates;
    report_device_errors([&] { candidates = wait_for_candidates(submission, result); });
    idle_launchers_.push_back(std::move(submission.launcher));
    select_hits(submission, candidates, result);
    return result;
  }

 private:
  struct Submission {
    Range salts;
    std::uint64_t max_hit_count = 0;
    std::optional<Digest> bound;
    std::shared_ptr<const TestedKernel> kernel;
    std::unique_ptr<Launcher> launcher;
    PlannedLaunch launch;
  };

  void report_device_errors(const auto& action) const {
    try {
      const ExitGuard guard;
      action();
    } catch (const std::runtime_error& error) {
      throw DeviceError(std::format("{}: {}", device_id_, error.what()));
    }
  }

  void require_in_job_range(Range salts) const {
    const Range range = job_.range();
    if (salts.from < range.from || salts.to > range.to || salts.from > salts.to) {
      throw std::invalid_argument(std::format("salts {} to {} are not within the job's {} to {}",
                                              salts.from, salts.to, range.from, range.to));
    }
  }

  KernelFuture request_kernel(std::uint64_t first_salt) {
    if (!kernels_.contains(first_salt))
      kernels_[first_salt] = compile_in_background(device_, job_, first_salt);
    return kernels_[first_salt];
  }

  std::shared_ptr<const TestedKernel> wait_for_kernel(std::uint64_t salt) {
    const Range salts = get_salt_length_range(job_, salt);
    std::shared_ptr<const TestedKernel> kernel = request_kernel(salts.from).get();
    if (salts.to < job_.range().to) request_kernel(salts.to + 1);
    // A search moves upwards, but a requeued range may still need the previous length.
    while (std::distance(kernels_.begin(), kernels_.find(salts.from)) > 1)
      kernels_.erase(kernels_.begin());
    return kernel;
  }

  void start_launch(Submission& submission) {
    const GpuKernel& kernel = submission.kernel->kernel;
    const double max_salt_count =
        max_launch_operations_ / static_cast<double>(kernel.get_operation_count());
    submission.launch = kernel.plan_launch(
        submission.salts.first(static_cast<std::uint64_t>(std::clamp(max_salt_count, 1.0, 1e18))),
        submission.bound, random_());
    submission.launcher->start(submission.kernel->program, submission.launch.input);
  }

  // Sets all of `result` that does not depend on the hits.
  std::vector<Hit> wait_for_candidates(Submission& submission, DeviceScanResult& result) {
    while (true) {
      const LaunchOutput output = submission.launcher->wait();
      const GpuKernel& kernel = submission.kernel->kernel;
      const Range salts = submission.launch.salts;
      result.last_salt = salts.to;
      result.hash_count = salts.to - salts.from + 1;
      result.seconds = output.seconds;
      update_launch_limit(*submission.kernel, result);
      if (auto candidates = kernel.verify_output(submission.launch, output.words))
        return std::move(*candidates);
      // The buffer holds an arbitrary subset, which may lack the least salt.
      if (result.hash_count == 1)
        throw std::runtime_error("the candidate buffer overflowed in a launch of one salt");
      submission.salts = salts.first(result.hash_count / 2);
      start_launch(submission);
    }
  }

  // A launch too small to fill the device understates its rate, so only a slow one lowers the
  // limit. The growth is bounded in case the device's clock is coarse.
  void update_launch_limit(const TestedKernel& tested, const DeviceScanResult& result) {
    // With a message of megabytes, one salt alone takes longer than kMaxLaunchSeconds.
    const double max_seconds = std::max(kMaxLaunchSeconds, 1.5 * tested.min_launch_seconds);
    const double limit = static_cast<double>(result.hash_count) *
                         static_cast<double>(tested.kernel.get_operation_count()) * max_seconds /
                         std::max(result.seconds, max_seconds / 256);
    if (result.seconds > max_seconds || limit > max_launch_operations_)
      max_launch_operations_ = limit;
  }

  void select_hits(Submission& submission, const std::vector<Hit>& candidates,
                   DeviceScanResult& result) const {
    const auto deadline = std::chrono::steady_clock::now() + kMaxFilterTime;
    for (const Hit& candidate : candidates) {
      if (submission.bound && !is_better(job_.get_score(), candidate.digest, *submission.bound))
        continue;
      try {
        if (job_.accepts(candidate)) {
          if (job_.best()) {
            submission.bound = candidate.digest;
            result.hits.clear();
          }
          result.hits.push_back(candidate);
        }
      } catch (...) {
        result.filter_error = std::current_exception();
      }
      const bool is_full = !job_.best() && result.hits.size() >= submission.max_hit_count;
      const bool is_late =
          &candidate != &candidates.back() && std::chrono::steady_clock::now() > deadline;
      if (result.filter_error || is_full || is_late) {
        result.last_salt = candidate.salt;
        return;
      }
    }
  }

  std::string device_id_;
  std::shared_ptr<Device> device_;
  ValidJob job_;
  // By the first salt of their length.
  std::map<std::uint64_t, KernelFuture> kernels_;
  std::vector<std::unique_ptr<Launcher>> idle_launchers_;
  std::deque<Submission> submissions_;
  double max_launch_operations_ = kFirstLaunchOperations;
  std::mt19937_64 random_{std::random_device()()};
};

}  // namespace

std::unique_ptr<DeviceScanner> make_gpu_scanner(std::string device_id,
                                                std::shared_ptr<Device> device, ValidJob job) {
  return std::make_unique<GpuScanner>(std::move(device_id), std::move(device), std::move(job));
}

std::unique_ptr<DeviceScanner> make_device_scanner(std::string_view device_id, ValidJob job) {
  return make_gpu_scanner(std::string(device_id), open_device(device_id), std::move(job));
}

}  // namespace minsalt::detail
