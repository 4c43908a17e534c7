// Seeded random jobs that sit on the edges where kernels go wrong.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>

#include "kernels/all_hashes.hpp"
#include "minsalt/job.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/valid_job.hpp"

namespace minsalt::test {

/// The rounds of a property test: fewer under a sanitizer, and $MINSALT_CAMPAIGN times as many.
inline std::uint64_t rounds(std::uint64_t usual) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  usual = std::max<std::uint64_t>(usual / 12, 1);
#endif
  const char* factor = std::getenv("MINSALT_CAMPAIGN");  // NOLINT(concurrency-mt-unsafe)
  return usual * (factor ? parse_number("MINSALT_CAMPAIGN", factor) : 1);
}

class RandomGenerator {
 public:
  explicit RandomGenerator(std::uint64_t seed) : engine_(seed) {}
  std::uint64_t word() { return engine_(); }
  std::uint64_t below(std::uint64_t end) { return engine_() % end; }
  bool one_in(std::uint64_t count) { return below(count) == 0; }

  std::string bytes(std::size_t count) {
    std::string text(count, '\0');
    for (char& c : text) c = static_cast<char>(word());
    return text;
  }

 private:
  std::mt19937_64 engine_;
};

/// Returns the radix.
inline std::uint64_t randomize_encoding(RandomGenerator& random, Job& job) {
  std::uint64_t radix = 0;
  if (random.one_in(3)) {
    radix = random.one_in(3) ? 2 : 2 + random.below(120);
    for (std::uint64_t i = 0; i < radix; ++i) job.alphabet += static_cast<char>((i * 37 + 5) % 128);
  } else {
    job.encoding = static_cast<Encoding>(random.one_in(3) ? 0 : random.below(8));
    radix = std::array<std::uint64_t, 8>{
        10, 16, 16, 256, 256, 256, 256, 256}[static_cast<std::size_t>(job.encoding)];
  }
  if (radix != 256 && random.one_in(4))
    job.width = static_cast<unsigned>(random.below(random.one_in(4) ? 200 : 12));
  return radix;
}

/// Around 0, a power of the radix, 2^32, the encoding's end, or anywhere.
inline void randomize_range(RandomGenerator& random, Job& job, std::uint64_t radix,
                            std::uint64_t longest) {
  const std::uint64_t last = ValidJob(job).range().to;
  std::uint64_t power = 1;
  for (auto digits = random.below(64); digits > 0 && power <= last / radix; --digits)
    power *= radix;
  const std::array<std::uint64_t, 6> edges{0,          power, power,
                                           1ULL << 32, last,  random.word() >> random.below(64)};
  const std::uint64_t edge = std::min(last, edges[random.below(edges.size())]);
  job.from = edge - std::min(edge, random.below(longest / 2));
  job.to = edge + std::min(last - edge, random.below(longest / 2));
}

/// About one salt in 2 to 64 meets it.
inline void randomize_condition(RandomGenerator& random, Job& job) {
  if (random.one_in(3)) job.digest_order = DigestOrder::little;
  if (random.one_in(4)) job.digest_bytes = static_cast<unsigned>(2 + random.below(15));
  const std::size_t size = ValidJob(job).hash(0).digest.size();
  std::string mask(size, '\0');
  std::string value = random.bytes(size);
  const bool with_target = random.one_in(4);
  for (auto bits = random.below(6) + (with_target ? 0 : 1); bits > 0; --bits) {
    char& byte = mask[with_target ? 1 + random.below(size - 1) : random.below(size)];
    byte = static_cast<char>(byte | 1 << random.below(8));
  }
  for (std::size_t i = 0; i < size; ++i) value[i] = static_cast<char>(value[i] & mask[i]);
  job.mask = to_hex(mask) + "=" + to_hex(value);
  if (with_target)
    job.below = to_hex(static_cast<char>(4 + random.below(100)) + random.bytes(size - 1));
}

/// Appends a stage whose slice may lie at any offset, and whose message may have several blocks.
inline void append_random_stage(RandomGenerator& random, Job& job) {
  const std::size_t digest_size = ValidJob(job).hash(0).digest.size();
  const auto generate_hex = [&] {
    return to_hex(random.bytes(
        random.one_in(3) ? 0 : random.below(job.stages.empty() && random.one_in(2) ? 150 : 25)));
  };
  std::string message = generate_hex();
  message += random.one_in(2) ? "{digest}"
                              : "{digest:" + std::to_string(1 + random.below(digest_size)) + "}";
  message += generate_hex();
  job.stages.push_back({kHashes[random.below(kHashes.size())], message});
}

/// It has at least `min_stage_count` later stages.
inline Job random_job(RandomGenerator& random, std::uint64_t longest_range,
                      std::size_t min_stage_count = 0) {
  const std::string before = random.bytes(random.below(random.one_in(3) ? 300 : 70));
  const std::string after =
      random.bytes(random.one_in(3) ? 0 : random.below(random.one_in(8) ? 1500 : 90));
  Job job{.message = make_template(before, after), .hash = kHashes[random.below(kHashes.size())]};
  while (job.stages.size() < min_stage_count || (job.stages.size() < 2 && random.one_in(5)))
    append_random_stage(random, job);
  const std::uint64_t radix = randomize_encoding(random, job);
  randomize_condition(random, job);
  randomize_range(random, job, radix, after.size() > 300 ? longest_range / 8 : longest_range);
  job.best = random.one_in(5);
  if (!job.best) job.count = random.one_in(4) ? 1 + random.below(20) : kMaxCount;
  return job;
}

}  // namespace minsalt::test
