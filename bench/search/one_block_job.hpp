#pragma once

#include "hashes/hash_shape.hpp"
#include "job/stages.hpp"
#include "kernels/random_job.hpp"

namespace minsalt::bench {

/// A job whose salt and padding lie in one block, after up to two constant ones. Its range starts
/// between `min_salt` and nine times that. A 32-bit encoding caps `min_salt` at 2^28.
inline Job make_one_block_job(test::RandomGenerator& random, Hash hash, std::uint64_t min_salt) {
  Job job{.message = "{salt}", .hash = hash};
  test::randomize_encoding(random, job);
  job.width = std::min(job.width, 12U);
  if (ValidJob(job).range().to != kLastSalt) min_salt = std::min<std::uint64_t>(min_salt, 1 << 28);
  job.from = min_salt + random.below(8 * min_salt);
  const detail::HashShape& shape = detail::shape_of(detail::get_first_hash(hash));
  const std::size_t block = shape.message_bytes();
  const std::size_t room =
      block - 1 - 2 * shape.word_bytes - ValidJob(job).message(job.from + 200'000).size();
  const std::size_t before = random.below(room + 1);
  const std::string after = random.bytes(random.below(room - before + 1));
  job.message = make_template(random.bytes(block * random.below(3) + before), after);

  std::string mask(ValidJob(job).hash(job.from).digest.size(), '\0');
  for (int i = 0; i < 30; ++i) {
    char& byte = mask[random.below(mask.size())];
    byte = static_cast<char>(byte | 1 << random.below(8));
  }
  switch (random.below(5)) {
    case 0:
      job.prefix = to_hex(random.bytes(4));
      break;
    case 1:
      job.suffix = to_hex(random.bytes(4));
      break;
    case 2:
      job.mask = to_hex(mask) + "=" + to_hex(mask);
      break;
    case 3:
      job.below = "0000000" + to_hex(mask).substr(7);
      break;
    default:
      job.best = true;
  }
  return job;
}

}  // namespace minsalt::bench
