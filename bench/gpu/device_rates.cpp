// Hash rates of each device through DeviceScanner, by the wall clock and with all host checks.
#include <ctime>

#include "gpu/device_registry.hpp"
#include "gpu/gpu_scanner.hpp"
#include "gpu/test_devices.hpp"
#include "search/condition_jobs.hpp"
#include "search/one_block_job.hpp"

namespace minsalt::bench {
namespace {

using Clock = std::chrono::steady_clock;

double get_seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct DeviceRate {
  double hashes_per_second = 0;
  /// The process's CPU time, the driver's threads included, as a share of one core.
  double cpu_share = 0;
};

// Keeps two submissions of about 25 ms in flight, as a feeder does. A length with too few salts is
// scanned repeatedly.
DeviceRate measure_rate(detail::DeviceScanner& scanner, const Job& job, double seconds) {
  const Range salts = detail::get_salt_length_range(ValidJob(job), job.from);
  scanner.prepare(job.from);
  std::uint64_t next_salt = salts.from;
  std::uint64_t salt_count = 1 << 16;
  std::optional<Digest> bound;
  const auto submit_next = [&] {
    if (salts.to - next_salt < salt_count) next_salt = salts.from;
    const Range range = Range{next_salt, salts.to}.first(salt_count);
    scanner.submit(range, kMaxCount, bound);
    next_salt = range.to;
  };
  const auto scan_for = [&](double duration) {
    const Clock::time_point start = Clock::now();
    const std::clock_t cpu_start = std::clock();
    double hash_count = 0;
    while (get_seconds_since(start) < duration) {
      const detail::DeviceScanResult result = scanner.wait();
      if (job.best && !result.hits.empty())
        bound = std::min(result.hits[0].digest, bound.value_or(result.hits[0].digest));
      hash_count += static_cast<double>(result.hash_count);
      salt_count = static_cast<std::uint64_t>(static_cast<double>(result.hash_count) * 0.025 /
                                              result.seconds) +
                   1;
      submit_next();
    }
    const double elapsed = get_seconds_since(start);
    return DeviceRate{hash_count / elapsed,
                      static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC / elapsed};
  };
  submit_next();
  submit_next();
  scan_for(0.05);
  return scan_for(seconds);
}

// Ends the range with its first length, so that no compilation runs during a measurement.
ValidJob limit_to_first_length(Job job) {
  job.to = detail::get_salt_length_range(ValidJob(job), job.from).to;
  return ValidJob(job);
}

DeviceRate measure_job(const std::string& device_id, const Job& job, double seconds) {
  return measure_rate(*detail::make_device_scanner(device_id, limit_to_first_length(job)), job,
                      seconds);
}

// A GPU passes nine digits in milliseconds, so it spends its time on salts of twelve or more.
Job make_gpu_job(Hash hash) {
  Job job = typical_job(hash);
  if (job.encoding != Encoding::le32) job.from = 200'000'000'000;
  return job;
}

void report_job(benchmark::State& state, const std::string& device_id, const Job& job) {
  while (state.KeepRunning()) {
    const auto scanner = detail::make_device_scanner(device_id, limit_to_first_length(job));
    const Clock::time_point start = Clock::now();
    scanner->prepare(job.from);
    state.counters["prepare_seconds"] = get_seconds_since(start);
    const DeviceRate rate = measure_rate(*scanner, job, 1);
    state.counters["hashes"] = rate.hashes_per_second;
    state.counters["cpu_share"] = rate.cpu_share;
  }
}

// Seeded random layouts that nothing was tuned on, as shares of the typical job's rate.
void report_unseen_layouts(benchmark::State& state, const std::string& device_id, Hash hash) {
  const double typical_rate = measure_job(device_id, make_gpu_job(hash), 0.2).hashes_per_second;
  std::vector<double> shares;
  for (std::uint64_t seed = 0; state.KeepRunning(); ++seed) {
    test::RandomGenerator random(seed * 8 + static_cast<unsigned>(hash));
    const Job job = make_one_block_job(random, hash, std::uint64_t{1} << 36);
    shares.push_back(measure_job(device_id, job, 0.1).hashes_per_second / typical_rate);
  }
  std::ranges::sort(shares);
  state.counters["worst"] = shares.front();
  state.counters["median"] = shares[shares.size() / 2];
}

// Overrides the multiplier shares of another device.
class RetargetedDevice final : public detail::Device {
 public:
  RetargetedDevice(std::shared_ptr<Device> device, detail::MultiplierShares shares)
      : device_(std::move(device)), shares_(shares) {}

  detail::KernelTarget get_target() const override {
    detail::KernelTarget target = device_->get_target();
    target.multiplier_shares = shares_;
    return target;
  }
  std::shared_ptr<const detail::DeviceProgram> compile(const std::string& source) override {
    return device_->compile(source);
  }
  std::unique_ptr<detail::Launcher> create_launcher() override {
    return device_->create_launcher();
  }

 private:
  std::shared_ptr<Device> device_;
  detail::MultiplierShares shares_;
};

void report_multiplier_shares(benchmark::State& state, const std::string& device_id, Hash hash) {
  const auto get_share = [&](std::size_t index) {
    return static_cast<double>(state.range(index)) / 100;
  };
  const auto device = std::make_shared<RetargetedDevice>(
      detail::open_device(device_id),
      detail::MultiplierShares{get_share(0), get_share(1), get_share(2)});
  const Job job = make_gpu_job(hash);
  while (state.KeepRunning()) {
    const auto scanner = detail::make_gpu_scanner(device_id, device, limit_to_first_length(job));
    state.counters["hashes"] = measure_rate(*scanner, job, 0.2).hashes_per_second;
  }
}

void register_device(const std::string& id) {
  const auto add = [&](std::string_view group, std::string_view label, auto report,
                       const auto& argument) {
    const std::string full_name = std::format("{}/{}/{}", group, id, label);
    return benchmark::RegisterBenchmark(full_name.c_str(), report, id, argument)
        ->Unit(benchmark::kSecond);
  };
  for (const Hash hash : kHashes) {
    add("rate", name(hash), report_job, make_gpu_job(hash))->Iterations(1);
    add("unseen", name(hash), report_unseen_layouts, hash)->Iterations(12);
    if (!id.starts_with("cuda:")) continue;
    auto* sweep = add("multiplier", name(hash), report_multiplier_shares, hash)->Iterations(1);
    sweep->ArgNames({"additions", "shifts", "rotations"})->Args({0, 0, 0});
    for (const int percent : {0, 10, 20, 30}) sweep->Args({100, percent == 0 ? 0 : 100, percent});
  }
  for (const Hash hash : {Hash::keccak256, Hash::md5}) {
    for (const ConditionCase& condition : kConditionCases) {
      add("condition", std::format("{}/{}", name(hash), condition.name), report_job,
          condition.apply(make_gpu_job(hash)))
          ->Iterations(1);
    }
  }
  Job long_tail = make_gpu_job(Hash::sha256);
  long_tail.message.append(6400, 't');
  add("rate", "sha256_100_blocks", report_job, long_tail)->Iterations(1);
}

[[maybe_unused]] const bool kDevicesRegistered = [] {
  std::ranges::for_each(test::get_test_device_ids(), register_device);
  return true;
}();

}  // namespace
}  // namespace minsalt::bench
