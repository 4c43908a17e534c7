// Devices as workers, with mock devices that scan on the feeder's thread.
#include "gpu/device_pool.hpp"

#include <doctest/doctest.h>

#include <atomic>
#include <deque>
#include <latch>
#include <set>

#include "batch_jobs/scratch_folder.hpp"
#include "kernels/oracle.hpp"
#include "kernels/random_job.hpp"
#include "minsalt/detail/scanner.hpp"

namespace minsalt::test {
namespace {

struct MockBehavior {
  /// Called at each step with its name: "start", "prepare", "submit" or "wait". It may throw.
  std::function<void(std::string_view device_id, std::string_view step)> on_step = [](auto, auto) {
  };
  /// A result covers at most this many salts of its submission.
  std::uint64_t max_launch_size = 700;
};

class MockScanner final : public detail::DeviceScanner {
 public:
  MockScanner(std::string_view device_id, ValidJob job, MockBehavior behavior)
      : device_id_(device_id), job_(std::move(job)), behavior_(std::move(behavior)) {
    behavior_.on_step(device_id_, "start");
  }

  // The salt's length changes at each multiple of kLengthSize.
  static constexpr std::uint64_t kLengthSize = 2048;

  bool is_prepared(std::uint64_t salt) const override {
    return prepared_lengths_.contains(salt / kLengthSize);
  }

  void prepare(std::uint64_t salt) override {
    behavior_.on_step(device_id_, "prepare");
    prepared_lengths_.insert(salt / kLengthSize);
  }

  void submit(Range salts, std::uint64_t max_hit_count, std::optional<Digest> bound) override {
    REQUIRE(requests_.size() < kMaxSubmissionCount);
    REQUIRE(is_prepared(salts.from));
    behavior_.on_step(device_id_, "submit");
    salts.to = std::min(salts.to, salts.from | (kLengthSize - 1));
    requests_.push_back({salts.first(behavior_.max_launch_size), max_hit_count, bound});
  }

  detail::DeviceScanResult wait() override {
    behavior_.on_step(device_id_, "wait");
    const detail::ScanRequest request = requests_.at(0);
    requests_.pop_front();
    detail::DeviceScanResult result;
    result.hash_count = scan_with_reference(job_, request, result.hits);
    result.last_salt = request.salts.from + result.hash_count - 1;
    return result;
  }

 private:
  std::string device_id_;
  ValidJob job_;
  MockBehavior behavior_;
  std::set<std::uint64_t> prepared_lengths_;
  std::deque<detail::ScanRequest> requests_;
};

SearchResult search_with_mocks(const Job& job, const detail::DeviceSelection& selection,
                               const MockBehavior& behavior, const RunOptions& options = {},
                               const CheckpointOptions* checkpoint = nullptr) {
  detail::DevicePool pool(ValidJob(job), selection,
                          [behavior](std::string_view id, ValidJob valid) {
                            return std::make_unique<MockScanner>(id, std::move(valid), behavior);
                          });
  auto workload = detail::make_workload(ValidJob(job), options);
  workload.run_devices = std::bind_front(&detail::DevicePool::run, &pool);
  workload.uses_cpu = selection.uses_cpu;
  workload.starts_on_caller = false;
  return run_search(workload, options, checkpoint);
}

const Job kDeviceJob{.message = "device{salt}", .zero_bits = 7, .to = 30'000, .count = 150};
const detail::DeviceSelection kOneDevice{.uses_cpu = false, .device_ids = {"cuda:0"}};

TEST_CASE("devices that fail at random, alone or beside the CPU, give the sequential answer") {
  int warning_count = 0;
  int device_count = 0;
  for (std::uint64_t seed = 0; seed < std::max<std::uint64_t>(rounds(60), 20); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed + 3'000'000);
    const Job job = random_job(random, 6000);
    const auto step_count = std::make_shared<std::atomic<std::uint64_t>>(1 + random.below(4));
    const auto fail_once = [step_count](std::string_view id, std::string_view) {
      if (id == "cuda:1" && --*step_count == 0) throw DeviceError("cuda:1: injected");
    };
    std::vector<Hit> streamed;
    const SearchResult result = search_with_mocks(
        job, {.uses_cpu = random.one_in(2), .device_ids = {"cuda:0", "cuda:1", "opencl:0"}},
        {fail_once, 1 + random.below(900)},
        {.on_hits = [&](auto hits) { streamed.append_range(hits); },
         .on_warning = [&](auto) { ++warning_count; }});
    REQUIRE(result.hits == oracle(ValidJob(job)));
    REQUIRE(streamed == result.hits);
    std::uint64_t hash_count = 0;
    for (const DeviceUsage& device : result.devices) hash_count += device.hashes;
    REQUIRE(hash_count == result.hashes);
    device_count += result.devices.back().id != "cpu";
  }
  CHECK(warning_count > 0);
  CHECK(device_count > 0);
}

TEST_CASE("a device that fails is dropped with one warning, and the CPU searches its ranges") {
  for (const std::string_view failing_step : {"start", "prepare", "submit", "wait"}) {
    CAPTURE(failing_step);
    std::latch warned(1);
    Job job = kDeviceJob;
    // Holds the CPU at its first hit, so that the device gets work.
    job.filter = [&](const Hit&) {
      warned.wait();
      return true;
    };
    const auto fail = [failing_step](std::string_view, std::string_view step) {
      if (step == failing_step) throw DeviceError("cuda:0: injected");
    };
    std::vector<std::string> warnings;
    const auto on_warning = [&](std::string_view text) {
      warnings.emplace_back(text);
      warned.count_down();
    };
    const SearchResult result =
        search_with_mocks(job, {.device_ids = {"cuda:0"}}, {fail}, {.on_warning = on_warning});
    CHECK(result.hits == oracle(ValidJob(kDeviceJob)));
    CHECK(warnings == std::vector<std::string>{"cuda:0: injected; the device is no longer used"});
  }
}

TEST_CASE("a search with no worker left saves its position, and throws it with the cause") {
  const ScratchFolder directory;
  const CheckpointOptions checkpoint{directory / "saved"};
  const auto wait_count = std::make_shared<int>(0);
  const auto fail_second_wait = [wait_count](std::string_view, std::string_view step) {
    if (step == "wait" && ++*wait_count == 2) throw DeviceError("cuda:0: injected");
  };
  SearchResult partial;
  try {
    search_with_mocks(kDeviceJob, kOneDevice, {fail_second_wait}, {}, &checkpoint);
  } catch (const RunError<SearchResult>& error) {
    CHECK(std::string_view(error.what()).contains("no worker is left (cuda:0: injected"));
    partial = error.get_result();
  }
  CHECK(partial.status == Status::stopped);
  CHECK(partial.next == 700);
  CHECK(partial.devices == std::vector<DeviceUsage>{{"cuda:0", 700}});
  CHECK(parse_checkpoint(directory.read("saved")).next == 700);
  CHECK(search_with_checkpoint(kDeviceJob, checkpoint).hits == oracle(ValidJob(kDeviceJob)));
}

TEST_CASE("a device that failed in one row of a batch is not started for the next") {
  std::vector<std::string> dropped_ids;
  const auto start_count = std::make_shared<std::atomic<int>>(0);
  const auto fail = [start_count](std::string_view, std::string_view) {
    ++*start_count;
    throw DeviceError("cuda:0: injected");
  };
  detail::DeviceSelection selection = kOneDevice;
  selection.share.dropped_ids = &dropped_ids;
  for (int row = 0; row < 2; ++row) {
    CHECK_THROWS_AS(search_with_mocks(kDeviceJob, selection, {fail}), RunError<SearchResult>);
  }
  CHECK(*start_count == 1);
}

TEST_CASE("a stop does not wait for a device that is still starting or compiling") {
  for (const std::string_view blocked_step : {"start", "prepare"}) {
    std::stop_source stop;
    const auto search_returned = std::make_shared<std::latch>(1);
    const auto block = [=](std::string_view, std::string_view step) mutable {
      if (step != blocked_step) return;
      stop.request_stop();
      search_returned->wait();
    };
    CHECK(search_with_mocks(kDeviceJob, kOneDevice, {block}, {.stop = stop.get_token()}).next == 0);
    search_returned->count_down();
  }
}

TEST_CASE("an automatic selection starts the GPUs only for a long search with rare hits") {
  const auto is_worthwhile = [](Job job, double age = 0.1) {
    job.message = "{salt}";
    const auto tried = static_cast<std::uint64_t>(1e8 * age);
    return detail::is_gpu_worthwhile(ValidJob(job), {tried, tried, age}, detail::Seconds(age));
  };
  CHECK(is_worthwhile({.zero_bits = 32}));
  CHECK(is_worthwhile({.zero_bits = 20, .count = 10'000}));
  CHECK(is_worthwhile({.best = true}));
  CHECK_FALSE(is_worthwhile({.zero_bits = 26}));
  CHECK(is_worthwhile({.zero_bits = 26}, 4));
  CHECK_FALSE(is_worthwhile({.zero_bits = 40, .to = 100'000'000}));
  CHECK_FALSE(is_worthwhile({.zero_bits = 10, .count = kMaxCount}));
}

}  // namespace
}  // namespace minsalt::test
