#include "resume_hint.hpp"

#include <format>
#include <stdexcept>

#include "minsalt/score.hpp"
#include "minsalt/valid_job.hpp"

namespace minsalt::cli {
namespace {

std::optional<Digest> decrement_digest(Digest digest) {
  for (std::size_t index = digest.size(); index-- > 0;) {
    if (digest[index]-- != 0) return digest;
  }
  return std::nullopt;
}

// The option that admits only digests better than `best`, or nothing if the job has none.
std::optional<std::string> find_improving_option(Job job, const Digest& best) {
  std::string option;
  if (job.score == Score::zero_bytes) {
    job.zero_bytes = count_zero_bytes(best) + 1;
    option = std::format("--zero-bytes {}", *job.zero_bytes);
  } else {
    const auto bound = decrement_digest(best);
    if (!bound) return std::nullopt;
    job.below = bound->hex();
    option = "--below " + job.below;
  }
  try {
    const ValidJob validated(job);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
  return option;
}

}  // namespace

std::string format_resume_hint(const PreparedJob& prepared, std::uint64_t next_salt,
                               std::uint64_t hit_count, const std::optional<Hit>& last_hit) {
  const Job& job = prepared.job;
  std::string hint =
      std::format("all salts below {0} are checked; resume with --from {0}", next_salt);
  for (const auto& [name, value] : prepared.generated_values)
    hint += std::format(" --{} {}", name, value);
  if (!last_hit) return hint;
  if (!job.best) return std::format("{} --count {}", hint, job.count - hit_count);
  if (const auto option = find_improving_option(job, last_hit->digest)) {
    return std::format("{} {} (if that finds no hit, the printed one is the best)", hint, *option);
  }
  return std::format("salt {} is final, since no better digest is possible", last_hit->salt);
}

}  // namespace minsalt::cli
