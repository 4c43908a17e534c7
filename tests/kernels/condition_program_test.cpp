#include "prefilter/condition_program.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "compiler/interpreter.hpp"
#include "kernels/random_condition.hpp"
#include "layout/layout.hpp"
#include "minsalt/backends.hpp"
#include "minsalt/detail/scanner.hpp"
#include "minsalt/pattern_file.hpp"

namespace minsalt::test {
namespace {

using detail::WordFormat;

// A job's prefilter program as a GPU runs it, without the comparison of masked words.
class DevicePrefilter {
 public:
  DevicePrefilter(const Job& job, int min_bits, WordFormat wide_format)
      : job_(job),
        shape_(detail::shape_of(job_.parsed().get_last_hash())),
        format_(shape_.word_bytes == 4 ? WordFormat::native : wide_format),
        plan_(plan_condition(job_.parsed(), min_bits)) {
    if (plan_.needs_program()) condition_ = trace_condition(job_.parsed(), plan_, 32, format_);
  }

  const detail::ConditionPlan& get_plan() const { return plan_; }

  bool passes(std::uint64_t salt) const {
    if (!plan_.needs_program()) return true;
    const Digest digest = job_.parsed().whole_digest(salt);
    detail::DeviceWords words;
    for (const unsigned word : plan_.words)
      append_split_word(words, load_word(digest.bytes(), word, shape_), format_);
    const auto outputs =
        interpret(condition_.program, [&](detail::ValueStage stage, std::size_t slot) {
          return stage == detail::ValueStage::vector
                     ? words.at(slot)
                     : detail::get_zero_byte_bias(get_zero_byte_threshold(job_.parsed(), {}));
        });
    std::uint64_t flags = outputs[0];
    for (std::size_t i = 1; i < outputs.size(); i += 2) {
      if (condition_.bloom.may_contain(condition_.bloom_words, outputs[i] | outputs[i + 1] << 32))
        flags |= detail::kPatternFlag;
    }
    return flags == condition_.required_flags;
  }

 private:
  ValidJob job_;
  const detail::HashShape& shape_;
  WordFormat format_;
  detail::ConditionPlan plan_;
  detail::ConditionProgram condition_;
};

// Each `#` of `shapes`, taken in turn, becomes a random digit.
Job make_job_of_shapes(std::size_t pattern_count, const std::vector<std::string>& shapes) {
  Job job{.message = "{salt}", .hash = Hash::keccak256, .digest_bytes = 20};
  RandomGenerator random(pattern_count);
  for (std::size_t i = 0; i < pattern_count; ++i) {
    for (char& symbol : job.patterns.emplace_back(shapes[i % shapes.size()])) {
      if (symbol == '#') symbol = "0123456789abcdef"[random.below(16)];
    }
  }
  return job;
}

TEST_CASE("every back end finds the oracle's hits under random conditions") {
  for (std::uint64_t seed = 0; seed < rounds(150); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    const Job job = make_random_condition_job(random, 700);
    const std::vector<Hit> expected = search_by_condition_oracle(job);
    REQUIRE_FALSE(expected.empty());
    const ValidJob valid(job);
    for (const std::string_view backend : backends()) {
      INFO("back end ", std::string(backend));
      std::vector<Hit> hits;
      detail::Scanner scanner(valid, backend);
      detail::ThreadScanner(scanner).scan({valid.range(), kLastSalt}, hits);
      REQUIRE(hits == expected);
    }
  }
}

TEST_CASE("the prefilter program passes every hit in each word format of a GPU") {
  for (std::uint64_t seed = 0; seed < rounds(150); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    Job job = make_random_condition_job(random, 300);
    job.best = false;
    job.score = Score::lowest;
    job.count = kMaxCount;
    // No hash with a longer digest has interleaved words.
    const bool is_interleaved = seed % 2 == 0 && ValidJob(job).parsed().view.hash_size <= 32;
    const DevicePrefilter prefilter(job, 24,
                                    is_interleaved ? WordFormat::interleaved : WordFormat::halves);
    for (const Hit& hit : search_by_condition_oracle(job)) REQUIRE(prefilter.passes(hit.salt));
  }
}

TEST_CASE("the prefilter program counts zero bytes exactly") {
  for (const Hash hash : {Hash::md5, Hash::sha1, Hash::keccak256}) {
    for (const WordFormat format : {WordFormat::interleaved, WordFormat::halves}) {
      const Job job{.message = "{salt}", .hash = hash, .zero_bytes = 2, .digest_bytes = 15};
      const ValidJob valid(job);
      const DevicePrefilter prefilter(job, 24, format);
      for (std::uint64_t salt = 0; salt < 3000; ++salt)
        REQUIRE(prefilter.passes(salt) == (count_zeros_by_oracle(valid.hash(salt).digest) >= 2));
    }
  }
}

TEST_CASE("the prefilter program passes no more salts than its plan estimates") {
  for (const Job& job :
       {make_job_of_shapes(3, {"######", "*######"}), make_job_of_shapes(2, {"*########*"}),
        make_job_of_shapes(2000, {"#########", "*#######", "###*####"}),
        make_job_of_shapes(300, {"*########*", "*#######*"})}) {
    const DevicePrefilter prefilter(job, 8, WordFormat::interleaved);
    constexpr std::uint64_t kSaltCount = 10'000;
    double pass_count = 0;
    for (std::uint64_t salt = 0; salt < kSaltCount; ++salt)
      pass_count += prefilter.passes(salt) ? 1 : 0;
    CHECK(prefilter.get_plan().pattern_pass_rate <= 1.0 / 256);
    CHECK(pass_count <= 1.5 * prefilter.get_plan().pattern_pass_rate * kSaltCount + 10);
  }
}

TEST_CASE("a GPU's plan passes one salt in 2^24, or twice the hits, for lists of mixed shapes") {
  for (const Job& job :
       {make_job_of_shapes(1, {"*##########*"}), make_job_of_shapes(1, {"###*####*####*"}),
        make_job_of_shapes(40, {"#######", "*#########*", "####?#*###"}),
        make_job_of_shapes(kMaxPatternCount / 4,
                           {"##########", "############", "*###########", "*############*"})}) {
    const ValidJob valid(job);
    const detail::ConditionPlan plan = plan_condition(valid.parsed(), 24);
    int mask_bit_count = 0;
    for (const char byte : valid.parsed().condition.required_bits.mask.bytes())
      mask_bit_count += std::popcount(static_cast<unsigned char>(byte));
    CHECK(std::ldexp(plan.pattern_pass_rate, -mask_bit_count) <=
          std::ldexp(1, -24) + 2 * valid.probability());
  }
}

TEST_CASE("a long search warns once if its prefilter passes most salts") {
  const auto count_warnings = [](const Job& job) {
    detail::Scanner scanner(ValidJob(job), "");
    int warning_count = 0;
    for (int thread = 0; thread < 2; ++thread) {
      std::vector<Hit> hits;
      detail::ThreadScanner(scanner, [&](const std::string& text) {
        warning_count += text.contains("the search will be slow") ? 1 : 0;
      }).scan({{0, 9}, kLastSalt}, hits);
    }
    return warning_count;
  };
  Job short_parts = make_job_of_shapes(200, {"*##*##*##*##*##*##*##*##*##*"});
  CHECK(count_warnings(short_parts) == 1);
  short_parts.to = 999;
  CHECK(count_warnings(short_parts) == 0);
  CHECK(count_warnings(make_job_of_shapes(200, {"*##########*"})) == 0);
}

TEST_CASE("one anchored pattern needs no more than the comparison of masked words") {
  const ValidJob job(make_job_of_shapes(1, {"#??#*#"}));
  CHECK_FALSE(plan_condition(job.parsed(), 24).needs_program());
}

}  // namespace
}  // namespace minsalt::test
