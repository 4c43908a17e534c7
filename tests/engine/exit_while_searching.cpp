// Exits while other threads search, and searches once more after oneTBB's own exit handlers.
// The argument is the value of RunOptions::devices.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "minsalt/search.hpp"

namespace {

std::atomic<int> search_count = 0;
const char* devices = "cpu";

bool finds_known_salt() {
  const auto result = minsalt::search({.message = "hello{salt}", .zero_bits = 16, .from = 10'000},
                                      {.threads = 2, .devices = devices});
  return result.hits.at(0).salt == 60067;
}

// Runs when the last stream is flushed, which follows every library's destructors.
ssize_t search_at_last_flush(void*, const char*, std::size_t) {
  const int initial_count = search_count;
  while (search_count < initial_count + 8) std::this_thread::yield();
  std::_Exit(finds_known_salt() ? 0 : 1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) devices = argv[1];
  for (int i = 0; i < 3; ++i) {
    std::thread([] {
      while (finds_known_salt()) ++search_count;
      std::abort();
    }).detach();
  }
  while (search_count < 8) std::this_thread::yield();
  std::fputc('x', fopencookie(nullptr, "w", {.write = search_at_last_flush}));
  std::exit(2);  // NOLINT(concurrency-mt-unsafe): the call under test
}
