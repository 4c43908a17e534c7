#include <doctest/doctest.h>

#include "gpu/device_registry.hpp"
#include "gpu/gpu_scanner.hpp"
#include "gpu/intercepted_device.hpp"
#include "gpu/kernel_arguments.hpp"
#include "gpu/test_devices.hpp"
#include "kernels/random_condition.hpp"
#include "minsalt/detail/gpu_kernel.hpp"

namespace minsalt::test {
namespace {

void check_against_condition_oracle(const Job& job) {
  const ValidJob valid(job);
  const std::vector<Hit> expected = search_by_condition_oracle(job);
  REQUIRE_FALSE(expected.empty());
  for (const std::string& id : get_test_device_ids()) {
    CAPTURE(id);
    CHECK(search_on_device(*detail::make_device_scanner(id, valid), valid) == expected);
  }
}

TEST_CASE("a device finds the oracle's hits under random conditions") {
  for (std::uint64_t seed = 0; seed < rounds(2); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    check_against_condition_oracle(make_random_condition_job(random, 2000));
  }
}

TEST_CASE("a device tests a condition of compared patterns, a Bloom filter and zero bytes") {
  Job job{.message = "mixed{salt}", .hash = Hash::md5, .from = 100'000, .to = 104'000};
  const ValidJob hasher(job);
  for (std::uint64_t salt = job.from; salt < job.from + 200; ++salt) {
    const Digest digest = hasher.hash(salt).digest;
    const bool is_floating = salt % 20 == 0 || count_zeros_by_oracle(digest) > 1;
    job.patterns.push_back(is_floating && job.patterns.size() < 60
                               ? '*' + digest.hex().substr(salt % 23, 9) + '*'
                               : digest.hex().substr(0, 10));
  }
  job.count = kMaxCount;
  check_against_condition_oracle(job);
  job.zero_bytes = 1;
  check_against_condition_oracle(job);
}

TEST_CASE("the self-test rejects a device whose Bloom filter finds no key") {
  Job job{.message = "bloom{salt}", .hash = Hash::md5, .from = 100'000, .to = 101'000};
  for (char digit = '0'; digit <= '9'; ++digit) job.patterns.emplace_back(12, digit);
  const DeviceHooks hooks{.before_start = [](detail::LaunchInput& input) {
    auto tables = std::make_shared<detail::DeviceWords>(*input.tables);
    std::fill(tables->begin() + input.arguments[detail::argument::kBloomOffset], tables->end(), 0);
    input.tables = std::move(tables);
  }};
  for (const std::string& id : get_test_device_ids()) {
    CAPTURE(id);
    const auto scanner = detail::make_gpu_scanner(
        id, std::make_shared<InterceptedDevice>(detail::open_device(id), hooks), ValidJob(job));
    CHECK_THROWS_WITH_AS(scanner->prepare(job.from), doctest::Contains("self-test failed"),
                         DeviceError);
  }
}

TEST_CASE("a device raises its zero-byte threshold with the best score") {
  const Job job{.message = "zeros{salt}",
                .hash = Hash::md5,
                .from = 100'000,
                .to = 140'000,
                .best = true,
                .score = Score::zero_bytes};
  check_against_condition_oracle(job);

  // A launch is sized for a fixed number of candidates.
  const detail::GpuKernel kernel(ValidJob({.message = "{salt}", .best = true, .score = job.score}),
                                 1ULL << 40, {});
  const auto get_launch_size = [&](std::size_t zero_count) {
    const Digest bound(std::string(zero_count, '\0') + std::string(32 - zero_count, 'x'));
    const Range salts = kernel.plan_launch({1ULL << 40, 1ULL << 41}, bound, 1).salts;
    return salts.to - salts.from + 1;
  };
  CHECK(get_launch_size(0) < 100'000);
  CHECK(get_launch_size(4) > 1'000'000'000);
}

}  // namespace
}  // namespace minsalt::test
