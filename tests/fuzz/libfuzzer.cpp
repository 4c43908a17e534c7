// Connects GCC's coverage callbacks to libFuzzer, which expects Clang's inline counters. This file
// is compiled without coverage.
#include "fuzz/libfuzzer.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace {

[[gnu::used,
  gnu::section(
      "__libfuzzer_extra_counters")]] std::array<std::uint8_t, std::size_t{1} << 17> block_counters;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*callback)(const std::uint8_t*, std::size_t));

// libFuzzer's own definition aborts, so the link redirects the calls here.
[[gnu::no_sanitize("address", "undefined")]] void __wrap___sanitizer_cov_trace_pc() {
  const auto address = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
  ++reinterpret_cast<std::uint8_t*>(
      &block_counters)[(address ^ address >> 17) % sizeof block_counters];
}

void __sanitizer_cov_trace_cmpf(float /*left*/, float /*right*/) {}
void __sanitizer_cov_trace_cmpd(double /*left*/, double /*right*/) {}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace minsalt::test {

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet, or any more.
void run_libfuzzer(const std::vector<std::string>& samples,
                   std::function<void(const std::string&)> run_case) {
  std::filesystem::create_directories("corpus");
  for (std::size_t i = 0; i < samples.size(); ++i)
    std::ofstream("corpus/sample" + std::to_string(i), std::ios::binary) << samples[i];

  const char* seconds = std::getenv("MINSALT_FUZZ_SECONDS");
  std::vector<std::string> arguments{"test_fuzz", "corpus", "-timeout=10", "-print_final_stats=1",
                                     std::string("-max_total_time=") + (seconds ? seconds : "120")};
  std::vector<char*> pointers;
  pointers.reserve(arguments.size());
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  auto argc = static_cast<int>(pointers.size());
  char** argv = pointers.data();

  static const auto kRunCase = std::move(run_case);
  // A failed assertion throws, which terminates here, and libFuzzer then saves the input.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  const auto callback = [](const std::uint8_t* data, std::size_t size) noexcept {
    kRunCase({reinterpret_cast<const char*>(data), size});
    return 0;
  };
  std::exit(LLVMFuzzerRunDriver(&argc, &argv, callback));
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace minsalt::test
