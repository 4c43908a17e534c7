#include "minsalt/valid_job.hpp"

#include <stdexcept>
#include <string>

#include "hashes/hash_shape.hpp"
#include "job/parsed_job.hpp"
#include "job/pattern_set.hpp"
#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

using detail::SaltEncoder;

void require_fit(const std::string& parameter_name, std::uint64_t salt,
                 const SaltEncoder& encoder) {
  if (salt <= encoder.largest) return;
  throw std::invalid_argument(parameter_name + ' ' + std::to_string(salt) +
                              " exceeds the encoding's largest salt, " +
                              std::to_string(encoder.largest));
}

Range make_range(const Job& job, const SaltEncoder& encoder) {
  const Range range{job.from, job.to.value_or(encoder.largest)};
  require_fit("--from", range.from, encoder);
  require_fit("--to", range.to, encoder);
  if (range.from > range.to) {
    throw std::invalid_argument("--from " + std::to_string(range.from) + " exceeds --to " +
                                std::to_string(range.to));
  }
  return range;
}

detail::DigestView make_view(const Job& job, Hash last_hash) {
  const std::size_t size = detail::shape_of(last_hash).digest_bytes;
  if (job.digest_bytes > size) {
    throw std::invalid_argument("--digest-bytes " + std::to_string(job.digest_bytes) +
                                " exceeds the hash's " + std::to_string(size) + " bytes");
  }
  return {size, job.digest_bytes == 0 ? size : job.digest_bytes,
          job.digest_order == DigestOrder::little};
}

}  // namespace

ValidJob::ValidJob(const Job& job) {
  if (job.count < 1 || job.count > kMaxCount) {
    throw_invalid_value("--count", std::to_string(job.count),
                        "expected an integer from 1 to " + std::to_string(kMaxCount));
  }
  if (job.best && job.count != 1) {
    throw std::invalid_argument("--best and --count " + std::to_string(job.count) +
                                " are mutually exclusive: --best finds one salt");
  }
  if (!job.best && job.score != Score::lowest)
    throw std::invalid_argument("--score requires --best");
  auto parsed = std::make_shared<detail::ParsedJob>();
  parsed->hash = detail::get_first_hash(job.hash);
  parsed->message = detail::parse_template(job.message, job.hex);
  parsed->reference = detail::make_reference(parsed->hash, parsed->message.before);
  parsed->stages = detail::parse_stages(job);
  parsed->encoder = detail::make_encoder(job);
  parsed->view = make_view(job, parsed->get_last_hash());
  parsed->condition = detail::make_condition(job, parsed->view.size);
  parsed->has_condition = !job.prefix.empty() || !job.suffix.empty() || job.zero_bits ||
                          !job.mask.empty() || !job.below.empty() || !job.patterns.empty() ||
                          job.zero_bytes || job.filter;
  parsed->range = make_range(job, parsed->encoder);
  parsed->count = job.count;
  parsed->best = job.best;
  parsed->score = job.score;
  parsed->filter = job.filter;
  parsed->filter_pass_rate = job.filter_pass_rate;
  parsed->filter_name = job.filter_name;
  parsed_ = std::move(parsed);
}

Range ValidJob::range() const { return parsed_->range; }
std::uint64_t ValidJob::count() const { return parsed_->count; }
bool ValidJob::best() const { return parsed_->best; }
Score ValidJob::get_score() const { return parsed_->score; }
const Digest& ValidJob::get_optimum() const { return parsed_->condition.optimum; }
bool ValidJob::has_condition() const { return parsed_->has_condition; }
bool ValidJob::counts_zero_bytes() const {
  return parsed_->condition.min_zero_bytes != 0 || parsed_->score == Score::zero_bytes;
}
bool ValidJob::has_unnamed_filter() const {
  return parsed_->filter && parsed_->filter_name.empty();
}

std::string ValidJob::message(std::uint64_t salt) const {
  return parsed_->message.before + encode_salt(salt) + parsed_->message.after;
}

std::string ValidJob::encode_salt(std::uint64_t salt) const {
  require_fit("--salt", salt, parsed_->encoder);
  return parsed_->encoder.write(salt);
}

bool ValidJob::has_text_encoding() const { return parsed_->encoder.radix() != 256; }

Hit ValidJob::hash(std::uint64_t salt) const {
  require_fit("--salt", salt, parsed_->encoder);
  return {salt, parsed_->view.select_bytes(parsed_->whole_digest(salt))};
}

bool ValidJob::accepts(const Hit& hit) const {
  return parsed_->condition.holds(hit.digest) && (!parsed_->filter || parsed_->filter(hit));
}

std::optional<std::string_view> ValidJob::find_pattern(const Hit& hit) const {
  const auto& patterns = parsed_->condition.patterns;
  if (!patterns || hit.digest.size() != parsed_->view.size) return std::nullopt;
  const detail::Pattern* pattern = patterns->find_pattern(hit.digest);
  if (pattern == nullptr) return std::nullopt;
  return pattern->text;
}

double ValidJob::probability() const {
  return parsed_->condition.probability() * parsed_->filter_pass_rate;
}

}  // namespace minsalt
