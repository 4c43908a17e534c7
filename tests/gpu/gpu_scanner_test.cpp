#include <doctest/doctest.h>

#include <future>
#include <thread>

#include "gpu/small_job.hpp"
#include "gpu/test_devices.hpp"
#include "kernels/oracle.hpp"
#include "kernels/random_job.hpp"
#include "minsalt/detail/gpu_kernel.hpp"

namespace minsalt::test {
namespace {

using detail::DeviceScanResult;
using detail::make_device_scanner;

void check_against_oracle(const Job& job) {
  const ValidJob valid(job);
  const std::vector<Hit> expected = oracle(valid);
  for (const std::string& id : get_test_device_ids()) {
    CAPTURE(id);
    CHECK(search_on_device(*make_device_scanner(id, valid), valid) == expected);
  }
}

void for_each_prepared_scanner(const Job& job, const auto& check) {
  for (const std::string& id : get_test_device_ids()) {
    CAPTURE(id);
    const auto scanner = make_device_scanner(id, ValidJob(job));
    scanner->prepare(job.from);
    check(*scanner);
  }
}

TEST_CASE("a device finds what Crypto++ finds for seeded random jobs") {
  for (std::uint64_t seed = 0; seed < rounds(8); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    Job job = random_job(random, 20'000);
    // Each salt length is a compilation, and the lengths near 0 are many.
    if (const std::size_t length = ValidJob(job).encode_salt(*job.to).size();
        ValidJob(job).encode_salt(job.from).size() + 1 < length) {
      job.width = static_cast<unsigned>(length);
    }
    check_against_oracle(job);
  }
}

TEST_CASE("a device finds what Crypto++ finds for seeded random pipelines") {
  for (std::uint64_t seed = 0; seed < rounds(3); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    Job job = random_job(random, 2000, 1);
    // One salt length, and so one compilation.
    job.from = detail::get_salt_length_range(ValidJob(job), *job.to).from;
    check_against_oracle(job);
  }
}

// PoCL compiles these slowly, so only a campaign of 4 or more covers every hash.
TEST_CASE("a device hashes a tail of several blocks") {
  for (const Hash hash : std::span(kHashes).first(std::min(rounds(2), kHashes.size()))) {
    CAPTURE(name(hash));
    Job job = make_small_job();
    job.hash = hash;
    job.message = make_template(std::string(60, 'h'), RandomGenerator(1).bytes(450));
    job.to = job.from + 3000;
    check_against_oracle(job);
  }
}

TEST_CASE("a device hashes a message of a megabyte") {
  Job job = make_small_job();
  job.message += std::string(1 << 20, 't');
  job.zero_bits = 1;
  job.to = job.from + 7;
  check_against_oracle(job);
}

TEST_CASE("a device scans across 2^32, a digit roll-over and up to 2^64-1") {
  Job job = make_small_job();
  for (const Range salts : {Range{0xffff'ffff - 3000, 0xffff'ffffULL + 3000},
                            Range{9'997'000, 10'003'000}, Range{kLastSalt - 3000, kLastSalt}}) {
    CAPTURE(salts.from);
    job.from = salts.from;
    job.to = salts.to;
    check_against_oracle(job);
  }
  job.encoding = Encoding::le64;
  check_against_oracle(job);
}

TEST_CASE("a device checks a range of one salt") {
  Job job = make_small_job();
  job.zero_bits = 0;
  job.width = 20;
  for (const std::uint64_t salt : {std::uint64_t{0}, std::uint64_t{1'234'567}, kLastSalt}) {
    job.from = salt;
    job.to = salt;
    check_against_oracle(job);
  }
}

TEST_CASE("a device finds the lowest digest") {
  Job job = make_small_job();
  job.zero_bits.reset();
  job.count = 1;
  job.best = true;
  job.to = job.from + 200'000;
  check_against_oracle(job);
}

TEST_CASE("a dense condition returns a checked prefix and loses no hit") {
  Job job = make_small_job();
  job.zero_bits = 0;
  for_each_prepared_scanner(job, [&](detail::DeviceScanner& scanner) {
    scanner.submit({job.from, *job.to}, kMaxCount, {});
    const DeviceScanResult result = scanner.wait();
    CHECK(result.last_salt < *job.to);
    CHECK(result.hits.size() == result.last_salt - job.from + 1);
  });
  check_against_oracle(job);
}

TEST_CASE("two submissions in flight return in order and split at any salt") {
  const Job job = make_small_job();
  const std::vector<Hit> expected = oracle(ValidJob(job));
  // Only a scanner's first launches have a size that does not depend on the clock.
  for (const std::uint64_t boundary : {expected[5].salt - 1, expected[5].salt, job.from + 9999}) {
    for_each_prepared_scanner(job, [&](detail::DeviceScanner& scanner) {
      scanner.submit({job.from, boundary}, kMaxCount, {});
      scanner.submit({boundary + 1, *job.to}, kMaxCount, {});
      CHECK_THROWS_AS(scanner.submit({job.from, job.from}, 1, {}), std::logic_error);
      DeviceScanResult first = scanner.wait();
      CHECK(first.last_salt == boundary);
      CHECK(first.hash_count == boundary - job.from + 1);
      CHECK(first.seconds > 0);
      first.hits.append_range(scanner.wait().hits);
      CHECK(first.hits == expected);
    });
  }
}

TEST_CASE("a result ends at the last of max_hit_count hits") {
  const Job job = make_small_job();
  const std::vector<Hit> expected = oracle(ValidJob(job));
  for_each_prepared_scanner(job, [&](detail::DeviceScanner& scanner) {
    scanner.submit({job.from, *job.to}, 2, {});
    const DeviceScanResult result = scanner.wait();
    CHECK(result.hits == std::vector{expected[0], expected[1]});
    CHECK(result.last_salt == expected[1].salt);
  });
}

TEST_CASE("a filter's exception is returned with its salt and the hits before it") {
  Job job = make_small_job();
  const std::vector<Hit> unfiltered = oracle(ValidJob(job));
  job.filter = [&](const Hit& hit) {
    if (hit == unfiltered[2]) throw std::runtime_error("filter failed");
    return hit != unfiltered[0];
  };
  for_each_prepared_scanner(job, [&](detail::DeviceScanner& scanner) {
    scanner.submit({job.from, *job.to}, kMaxCount, {});
    const DeviceScanResult result = scanner.wait();
    CHECK(result.hits == std::vector{unfiltered[1]});
    CHECK(result.last_salt == unfiltered[2].salt);
    REQUIRE(result.filter_error);
    CHECK_THROWS_WITH(std::rethrow_exception(result.filter_error), "filter failed");
  });
}

TEST_CASE("a slow filter ends a result early") {
  Job job = make_small_job();
  const Hit first_hit = oracle(ValidJob(job))[0];
  job.filter = [](const Hit&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    return true;
  };
  for_each_prepared_scanner(job, [&](detail::DeviceScanner& scanner) {
    scanner.submit({job.from, *job.to}, kMaxCount, {});
    const DeviceScanResult result = scanner.wait();
    CHECK(result.hits == std::vector{first_hit});
    CHECK(result.last_salt == first_hit.salt);
  });
}

TEST_CASE("a scanner reports salt lengths and refuses salts outside the job") {
  Job job = make_small_job();
  job.from = 50;
  job.to = 5000;
  const auto scanner = make_device_scanner(get_test_device_ids()[0], ValidJob(job));
  CHECK(detail::get_salt_length_range(ValidJob(job), 70) == Range{50, 99});
  CHECK(detail::get_salt_length_range(ValidJob(job), 100) == Range{100, 999});
  CHECK(detail::get_salt_length_range(ValidJob(job), 1000) == Range{1000, 5000});
  CHECK_FALSE(scanner->is_prepared(70));
  CHECK_THROWS_AS(scanner->submit({49, 60}, 1, {}), std::invalid_argument);
  CHECK_THROWS_AS(scanner->prepare(5001), std::invalid_argument);
  CHECK_THROWS_AS(scanner->wait(), std::logic_error);
}

TEST_CASE("all listed devices scan at once, each with two scanners") {
  const ValidJob job(make_small_job());
  std::vector<std::future<std::vector<Hit>>> searches;
  for (const DeviceInfo& device : list_devices()) {
    for (int i = 0; i < 2; ++i) {
      searches.push_back(std::async(std::launch::async, [&job, id = device.id] {
        return search_on_device(*make_device_scanner(id, job), job);
      }));
    }
  }
  REQUIRE_FALSE(searches.empty());
  for (auto& search : searches) CHECK(search.get() == oracle(job));
}

}  // namespace
}  // namespace minsalt::test
