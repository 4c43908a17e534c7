// Seeded random jobs with patterns, zero bytes, letter case and scores, and an oracle for them that
// shares no code with the library's conditions.
#pragma once

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "kernels/random_job.hpp"

namespace minsalt::test {

/// The digest's hex in the case that the job's patterns are compared with.
inline std::string format_for_oracle(const Job& job, const Digest& digest) {
  std::string digits = digest.hex();
  if (!job.case_sensitive) return digits;
  // The salt 0 in this alphabet is the address's last digit.
  const std::string checksum = ValidJob({.message = digits.substr(0, 39) + "{salt}",
                                         .hash = Hash::keccak256,
                                         .alphabet = digits.substr(39) + "_"})
                                   .hash(0)
                                   .digest.hex();
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if (checksum[i] >= '8') digits[i] = static_cast<char>(std::toupper(digits[i]));
  }
  return digits;
}

/// `pattern` must have no 0x, and only `?` and `*` as wildcards.
inline bool matches_by_oracle(const Job& job, const std::string& pattern,
                              const std::string& digits) {
  const std::string glob = pattern.contains('*') ? pattern : pattern + '*';
  return fnmatch(glob.c_str(), digits.c_str(), job.case_sensitive ? 0 : FNM_CASEFOLD) == 0;
}

inline std::ptrdiff_t count_zeros_by_oracle(const Digest& digest) {
  return std::ranges::count(digest.bytes(), '\0');
}

/// The hits of a job that has no `zero_bits`, `mask` or `filter`.
inline std::vector<Hit> search_by_condition_oracle(const Job& job) {
  const ValidJob hasher(job);
  std::vector<Hit> hits;
  for (std::uint64_t salt = job.from; salt <= *job.to && (job.best || hits.size() < job.count);
       ++salt) {
    const Hit hit = hasher.hash(salt);
    const std::string digits = format_for_oracle(job, hit.digest);
    const auto matches = [&](const std::string& glob) {
      return matches_by_oracle(job, glob, digits);
    };
    if (count_zeros_by_oracle(hit.digest) < job.zero_bytes.value_or(0) || !matches(job.prefix) ||
        !matches('*' + job.suffix) || (!job.below.empty() && hit.digest.hex() > job.below) ||
        (!job.patterns.empty() && std::ranges::none_of(job.patterns, matches))) {
      continue;
    }
    if (!job.best || hits.empty()) {
      hits.push_back(hit);
    } else if (job.score == Score::lowest
                   ? hit.digest.hex() < hits[0].digest.hex()
                   : count_zeros_by_oracle(hit.digest) > count_zeros_by_oracle(hits[0].digest)) {
      hits[0] = hit;
    }
  }
  return hits;
}

/// A pattern that `digits` matches. Equal values of `shape_seed` give the same arrangement of
/// digits and wildcards, though a floating part comes from any offset.
inline std::string make_matching_pattern(RandomGenerator& random, std::uint64_t shape_seed,
                                         const std::string& digits) {
  RandomGenerator shape(shape_seed);
  const auto take = [&](std::size_t offset, std::size_t length) {
    std::string part = digits.substr(offset, length);
    if (shape.one_in(3)) part[shape.below(length)] = '?';
    return part;
  };
  const std::size_t size = digits.size();
  const std::size_t length = std::min<std::size_t>(4 + shape.below(shape.one_in(4) ? 20 : 6), size);
  const std::size_t half = length / 2;
  switch (shape.below(7)) {
    case 0:
      return take(0, length);
    case 1:
      return '*' + take(size - length, length);
    case 2: {
      const std::string head = take(0, half);
      return head + '*' + take(size - half, half);
    }
    case 3: {
      std::string pattern(size, '?');
      for (std::size_t i = 0; i < length; ++i) {
        const std::size_t position = shape.below(size);
        pattern[position] = digits[position];
      }
      return pattern;
    }
    case 4: {
      const std::size_t part_length = std::min(length, size / 2 - 1);
      const std::size_t slack = size / 2 - part_length;
      const std::string first = take(1 + random.below(slack), part_length);
      const std::string second = take(size / 2 + random.below(slack), part_length);
      return digits.substr(0, shape.below(2)) + '*' + first + '*' + second + '*' +
             digits.substr(size - shape.below(2));
    }
    default: {
      // The first and last offsets are where a window goes wrong.
      const std::array offsets{std::uint64_t{0}, size - length, random.below(size - length + 1),
                               random.below(size - length + 1)};
      return '*' + take(offsets[random.below(offsets.size())], length) + '*';
    }
  }
}

/// A job of `salt_count` salts of one length. Its patterns are too long to match by chance, so some
/// are cut from the digests of its own salts.
inline Job make_random_condition_job(RandomGenerator& random, std::uint64_t salt_count) {
  Job job{.message = to_hex(random.bytes(8)) + "{salt}",
          .hash = kHashes[random.below(kHashes.size())],
          .from = 100'000 + random.below(1000)};
  job.to = job.from + salt_count - 1;
  if (random.one_in(5)) job.stages.push_back({kHashes[random.below(kHashes.size())]});
  if (random.one_in(4)) job.digest_order = DigestOrder::little;
  const std::size_t hash_size = ValidJob(job).hash(0).digest.size();
  job.case_sensitive = hash_size >= 20 && random.one_in(6);
  if (random.one_in(3)) job.digest_bytes = static_cast<unsigned>(3 + random.below(hash_size - 2));
  if (job.case_sensitive) job.digest_bytes = 20;

  const ValidJob hasher(job);
  const auto get_digits = [&](std::uint64_t salt) {
    return format_for_oracle(job, hasher.hash(salt).digest);
  };
  // Every part of the condition admits this salt, so that they never contradict each other.
  Hit witness = hasher.hash(job.from);
  for (std::uint64_t salt = job.from; salt < job.from + std::min(salt_count, 200UL); ++salt) {
    const Hit hit = hasher.hash(salt);
    if (count_zeros_by_oracle(hit.digest) > count_zeros_by_oracle(witness.digest)) witness = hit;
  }
  const std::string digits = get_digits(witness.salt);
  const std::size_t pattern_count = std::array{0U, 0U, 1U, 2U, 5U, 30U, 200U}[random.below(7)];
  const std::uint64_t first_shape = random.word();
  const std::uint64_t shape_count = std::array{1U, 3U, 12U, 1000U}[random.below(4)];
  for (std::size_t i = 0; i < pattern_count; ++i) {
    const std::uint64_t salt = i == 0 ? witness.salt : job.from + random.below(2 * salt_count);
    const std::uint64_t shape_seed = first_shape + random.below(shape_count);
    job.patterns.push_back(make_matching_pattern(random, shape_seed, get_digits(salt)));
  }
  if (pattern_count == 0 || random.one_in(5))
    job.zero_bytes = static_cast<unsigned>(count_zeros_by_oracle(witness.digest));
  if (random.one_in(6)) job.prefix = digits.substr(0, 1);
  if (random.one_in(6)) job.suffix = digits.substr(digits.size() - 1);
  if (random.one_in(8)) job.below = witness.digest.hex();
  job.best = random.one_in(3);
  if (job.best && !random.one_in(3)) job.score = Score::zero_bytes;
  if (job.best && random.one_in(2)) job.zero_bytes.reset();
  if (!job.best) job.count = kMaxCount;
  return job;
}

}  // namespace minsalt::test
