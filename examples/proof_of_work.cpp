// Searches in turns of a tenth of a second, as a job with other things to do would. Each turn goes
// on where the last one stopped, and the answer is the same as in one run.
#include <chrono>
#include <iostream>
#include <minsalt/search.hpp>

int main() try {
  minsalt::Job job{.message = "example:{salt}", .zero_bits = 16};
  while (true) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    const minsalt::SearchResult result = minsalt::search(job, {.deadline = deadline});
    for (const minsalt::Hit& hit : result.hits)
      std::cout << hit.salt << ' ' << hit.digest.hex() << '\n';
    if (result.status != minsalt::Status::stopped) return result.hits.empty() ? 1 : 0;
    job.from = *result.next;
  }
} catch (const std::invalid_argument& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
