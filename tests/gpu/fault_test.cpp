#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <latch>

#include "gpu/device_registry.hpp"
#include "gpu/gpu_scanner.hpp"
#include "gpu/intercepted_device.hpp"
#include "gpu/kernel_arguments.hpp"
#include "gpu/small_job.hpp"
#include "gpu/test_devices.hpp"
#include "kernels/oracle.hpp"

namespace minsalt::test {
namespace {

namespace argument = detail::argument;
using detail::LaunchInput;
using detail::LaunchOutput;

// A record of make_small_job() is its thread, its row and one prefilter word.
constexpr std::size_t kRecordSize = argument::kRecordHeaderSize + 1;

auto make_intercepted_scanner(const std::string& id, DeviceHooks hooks,
                              const Job& job = make_small_job()) {
  return detail::make_gpu_scanner(
      "faulty:0", std::make_shared<InterceptedDevice>(detail::open_device(id), std::move(hooks)),
      ValidJob(job));
}

// A self-test launch has no planted thread.
bool is_self_test(const LaunchInput& input) {
  return input.arguments[argument::kPlantedThread] == input.thread_count;
}

// Hooks that apply `corrupt(words)` to each launch after the self-test.
DeviceHooks corrupt_output(auto corrupt) {
  return {.after_wait = [corrupt](const LaunchInput& input, LaunchOutput& output) {
    if (!is_self_test(input)) corrupt(output.words);
  }};
}

void check_search_fails(const DeviceHooks& hooks, const char* cause) {
  const ValidJob job(make_small_job());
  for (const std::string& id : get_test_device_ids()) {
    CAPTURE(id);
    CHECK_THROWS_WITH_AS(search_on_device(*make_intercepted_scanner(id, hooks), job),
                         doctest::Contains(cause), DeviceError);
  }
}

TEST_CASE("a device that fails to start throws DeviceError with its id") {
  check_search_fails({.before_create_launcher = [] { throw std::runtime_error("out of memory"); }},
                     "faulty:0: out of memory");
}

TEST_CASE("a source that the driver rejects throws DeviceError") {
  check_search_fails({.before_compile = [](std::string& source) { source += "syntax error"; }},
                     " failed: ");
}

TEST_CASE("a launch that fails throws DeviceError") {
  const auto fail_after_self_test = [](const LaunchInput& input, const auto&...) {
    if (!is_self_test(input)) throw std::runtime_error("device lost");
  };
  check_search_fails({.before_start = fail_after_self_test}, "faulty:0: device lost");
  check_search_fails({.after_wait = fail_after_self_test}, "faulty:0: device lost");
}

TEST_CASE("the self-test rejects a kernel that computes wrong words") {
  check_search_fails({.before_start = [](LaunchInput& input) { input.high_rows.back() ^= 1; }},
                     "self-test failed: digest of salt");
}

TEST_CASE("the self-test rejects a kernel that skips rows or threads") {
  for (const auto index : {argument::kInnerRowCount, argument::kThreadCount}) {
    check_search_fails({.before_start = [=](LaunchInput& input) { input.arguments[index] /= 2; }},
                       "self-test failed: known candidate salt");
  }
}

TEST_CASE("the self-test rejects a kernel with a wrong comparison") {
  check_search_fails(
      {.before_start = [](LaunchInput& input) { input.arguments[argument::kValues] ^= 1; }},
      "self-test failed: known candidate salt");
}

TEST_CASE("a corrupt candidate record throws DeviceError") {
  using Words = detail::DeviceWords;
  check_search_fails(corrupt_output([](Words& words) {
                       for (std::size_t i = 1; i <= words[0]; ++i) words[i * kRecordSize] ^= 1;
                     }),
                     "differs from Crypto++");
  check_search_fails(corrupt_output([](Words& words) { words[1] = ~0U; }), "outside the launch");
  check_search_fails(corrupt_output([](Words& words) { words.pop_back(); }), "launch output has");
  check_search_fails(corrupt_output([](Words& words) {
                       std::copy_n(&words[1], kRecordSize, &words[1 + kRecordSize]);
                     }),
                     "reported twice");
}

TEST_CASE("a candidate that fails the prefilter throws DeviceError") {
  check_search_fails({.before_start =
                          [](LaunchInput& input) {
                            if (!is_self_test(input)) input.arguments[argument::kValues] ^= 0x80;
                          }},
                     "fails the prefilter");
}

TEST_CASE("a device that drops candidates misses the planted one, even where no salt is a hit") {
  Job job = make_small_job();
  job.zero_bits = 32;
  for (const std::string& id : get_test_device_ids()) {
    const auto scanner = make_intercepted_scanner(
        id, corrupt_output([](detail::DeviceWords& words) { words[0] = 0; }), job);
    scanner->submit({job.from, *job.to}, 1, {});
    CHECK_THROWS_WITH_AS(scanner->wait(), doctest::Contains("was missed"), DeviceError);
  }
}

TEST_CASE("an overflow of the candidate buffer loses no hit") {
  constexpr std::uint32_t kCapacity = 20;
  Job job = make_small_job();
  job.to = job.from + 9999;
  for (const std::string& id : get_test_device_ids()) {
    std::atomic<int> overflow_count = 0;
    const DeviceHooks hooks{.before_start =
                                [](LaunchInput& input) {
                                  if (!is_self_test(input) && input.thread_count > 1)
                                    input.arguments[argument::kCapacity] = kCapacity;
                                },
                            .after_wait =
                                [&](const LaunchInput& input, LaunchOutput& output) {
                                  if (output.words[0] <= input.arguments[argument::kCapacity])
                                    return;
                                  ++overflow_count;
                                  output.words[0] = ~0U;
                                }};
    const ValidJob valid(job);
    CHECK(search_on_device(*make_intercepted_scanner(id, hooks, job), valid) == oracle(valid));
    CHECK(overflow_count > 0);
  }
}

TEST_CASE("a device that always reports an overflow throws DeviceError") {
  check_search_fails(corrupt_output([](detail::DeviceWords& words) { words[0] = ~0U; }),
                     "overflowed in a launch of one salt");
}

TEST_CASE("launches are sized by the device's clock") {
  Job job = make_small_job();
  job.zero_bits = 32;
  job.to = 9'999'999;
  // Returns the size of the second launch, after a first of 10,000 salts.
  const auto get_second_launch_size = [&](double self_test_seconds, double launch_seconds) {
    const auto set_seconds = [=](const LaunchInput& input, LaunchOutput& output) {
      output.seconds = is_self_test(input) ? self_test_seconds : launch_seconds;
    };
    const auto scanner =
        make_intercepted_scanner(get_test_device_ids()[0], {.after_wait = set_seconds}, job);
    scanner->submit({job.from, job.from + 9999}, 1, {});
    scanner->wait();
    scanner->submit({job.from, *job.to}, 1, {});
    return static_cast<double>(scanner->wait().hash_count);
  };
  CHECK(get_second_launch_size(0.001, 0.5) == doctest::Approx(1000).epsilon(0.01));
  // No launch is shorter than 0.5 s here, so a smaller one would gain nothing.
  CHECK(get_second_launch_size(0.5, 0.5) > 10'000);
}

TEST_CASE("a scanner compiles the next length ahead, and its destructor does not wait for that") {
  struct Latches {
    std::atomic<int> compile_count = 0;
    std::latch is_compiling{1};
    std::latch is_destroyed{1};
  };
  const auto latches = std::make_shared<Latches>();
  const auto block_second_compile = [latches](std::string&) {
    if (++latches->compile_count == 1) return;
    latches->is_compiling.count_down();
    latches->is_destroyed.wait();
    throw std::runtime_error("abandoned");
  };
  Job job = make_small_job();
  job.to = 10'000'000;
  auto scanner = make_intercepted_scanner(get_test_device_ids()[0],
                                          {.before_compile = block_second_compile}, job);
  scanner->prepare(job.from);
  latches->is_compiling.wait();
  CHECK(scanner->is_prepared(job.from));
  CHECK_FALSE(scanner->is_prepared(*job.to));
  scanner->submit({job.from, job.from + 100}, 1, {});
  scanner.reset();
  latches->is_destroyed.count_down();
}

}  // namespace
}  // namespace minsalt::test
