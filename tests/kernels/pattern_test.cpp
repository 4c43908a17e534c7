#include <doctest/doctest.h>

#include <cmath>
#include <format>
#include <stdexcept>

#include "kernels/random_condition.hpp"
#include "minsalt/job_options.hpp"
#include "minsalt/pattern_file.hpp"

namespace minsalt::test {
namespace {

using Patterns = std::vector<std::string>;

Hit make_hit_of_hex(std::string_view hex) { return {0, Digest(parse_hex("digest", hex))}; }

bool matches_four_bytes(const std::string& pattern, std::string_view hex) {
  return ValidJob({.message = "{salt}", .patterns = {pattern}, .digest_bytes = 4})
      .accepts(make_hit_of_hex(hex));
}

// The number of two-byte digests that `job` accepts, and the number that it expects.
std::pair<double, double> count_accepted_digests(Job job) {
  job.message = "{salt}";
  job.digest_bytes = 2;
  const ValidJob valid(job);
  double count = 0;
  for (unsigned n = 0; n < 0x10000; ++n) {
    const std::string bytes{static_cast<char>(n >> 8), static_cast<char>(n)};
    count += valid.accepts({0, Digest(bytes)}) ? 1 : 0;
  }
  return {count, valid.probability() * 0x10000};
}

TEST_CASE("a pattern matches the whole digest, or its start if it is short and has no star") {
  for (const char* pattern : {"0bad", "0BAD", "0x0bad", "0X0badcafe", "0XXd", "?b.dxaXe", "*cafe",
                              "0*e", "*adc*", "**a*a**", "*", "0badcafe*", "0xxdxxxe", "*?c?*"}) {
    CAPTURE(pattern);
    CHECK(matches_four_bytes(pattern, "0badcafe"));
  }
  for (const char* pattern : {"bad", "*caf", "0*f", "*da*", "*a*a*a*", "*cafe?*", "0ba*a*afe"}) {
    CAPTURE(pattern);
    CHECK_FALSE(matches_four_bytes(pattern, "0badcafe"));
  }
}

TEST_CASE("find_pattern returns the first matching pattern as it was written") {
  Job job{.message = "{salt}", .patterns = {"ff", "*ADC*", "0x0b", "0B"}, .digest_bytes = 4};
  const ValidJob valid(job);
  CHECK(valid.find_pattern(make_hit_of_hex("0badcafe")) == "*ADC*");
  CHECK(valid.find_pattern(make_hit_of_hex("0b000000")) == "0x0b");
  CHECK(valid.find_pattern(make_hit_of_hex("00000000")) == std::nullopt);
}

TEST_CASE("find_pattern agrees with fnmatch on random pattern lists") {
  for (std::uint64_t seed = 0; seed < rounds(60); ++seed) {
    CAPTURE(seed);
    RandomGenerator random(seed);
    const Job job = make_random_condition_job(random, 100);
    const ValidJob valid(job);
    for (std::uint64_t salt = job.from; salt <= *job.to; ++salt) {
      const Hit hit = valid.hash(salt);
      const std::string digits = format_for_oracle(job, hit.digest);
      const auto first = std::ranges::find_if(job.patterns, [&](const std::string& pattern) {
        return matches_by_oracle(job, pattern, digits);
      });
      REQUIRE(valid.find_pattern(hit).value_or("") == (first == job.patterns.end() ? "" : *first));
    }
  }
}

TEST_CASE("case-sensitive compares letters with the address's EIP-55 case") {
  // An example of EIP-55: 0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359.
  const auto accepts = [](Job job) {
    job.message = "{salt}";
    job.case_sensitive = true;
    job.digest_bytes = 20;
    return ValidJob(job).accepts(make_hit_of_hex("fb6916095ca1df60bb79ce92ce3ea74c37c5d359"));
  };
  CHECK(accepts({.prefix = "fB", .suffix = "d359", .patterns = {"*bB79Ce*"}}));
  CHECK_FALSE(accepts({.prefix = "fb"}));
  CHECK_FALSE(accepts({.suffix = "D359"}));
  CHECK_FALSE(accepts({.patterns = {"*bB79ce*", "FB"}}));
}

TEST_CASE("the probability is exact for zero bytes and for disjoint anchored patterns") {
  for (const Job& job :
       {Job{.zero_bytes = 1}, Job{.prefix = "0", .zero_bytes = 2},
        Job{.suffix = "0", .below = "0310", .zero_bytes = 1}, Job{.below = "0000", .zero_bytes = 2},
        Job{.below = "b400", .patterns = {"a", "bX1", "A", "c*2"}},
        Job{.suffix = "0", .patterns = {"1*1", "2", "00"}, .zero_bytes = 1}}) {
    const auto [accepted, expected] = count_accepted_digests(job);
    CHECK(accepted > 0);
    CHECK(expected == doctest::Approx(accepted));
  }
}

TEST_CASE("the probability is close for floating patterns") {
  Patterns long_list;
  for (unsigned n = 0; n < 300; ++n) long_list.push_back(std::format("*{:03x}*", n * 13));
  for (const Job& job : {Job{.patterns = {"*ab*"}}, Job{.patterns = {"*a*b*", "1"}},
                         Job{.prefix = "a", .patterns = {"*ab*"}}, Job{.patterns = long_list}}) {
    const auto [accepted, expected] = count_accepted_digests(job);
    CHECK(expected / accepted == doctest::Approx(1).epsilon(0.1).scale(0));
  }
}

TEST_CASE("each case-sensitive letter halves the probability once") {
  const ValidJob job({.message = "{salt}",
                      .prefix = "A",
                      .patterns = {"Ab1", "aB1"},
                      .case_sensitive = true,
                      .digest_bytes = 20});
  CHECK(std::log2(job.probability()) == doctest::Approx(-14));
}

TEST_CASE("invalid and impossible conditions are refused with their cause") {
  const auto check_refused = [](const char* cause, Job job) {
    job.message = "{salt}";
    job.digest_bytes = 2;
    CHECK_THROWS_WITH_AS(ValidJob{job}, doctest::Contains(cause), std::invalid_argument);
  };
  check_refused("\"g\" at byte 2 is not a hex digit", {.patterns = {"ab", "ag"}});
  check_refused("has no digit", {.patterns = {""}});
  check_refused("has no digit", {.patterns = {"0x"}});
  check_refused("has 5 digits, but the digest has 4", {.patterns = {"ab*c?e"}});
  check_refused("contradict", {.prefix = "1", .patterns = {"2", "*abcd*"}});
  check_refused("contradict", {.patterns = {"1*1"}, .zero_bytes = 1});
  check_refused("2 exceeds the 1 bytes", {.prefix = "1", .zero_bytes = 2});
  check_refused("20 bytes, but the digest has 2", {.prefix = "a", .case_sensitive = true});
  check_refused("requires --best", {.score = Score::zero_bytes});
  check_refused("limit of 100000", {.patterns = Patterns(kMaxPatternCount + 1, "a")});
}

TEST_CASE("the canonical form depends on the condition, and not on its spelling") {
  const auto get_form = [](Job job) {
    job.message = "{salt}";
    job.digest_bytes = 20;
    job.best = true;
    return ValidJob(job).get_canonical_form();
  };
  CHECK(get_form({.patterns = {"aXb", "*c*"}}) ==
        get_form({.patterns = {"**C*", "0xa.b*", "a?b"}}));
  CHECK(get_form({.prefix = "12", .case_sensitive = true}) == get_form({.prefix = "12"}));
  Patterns forms;
  for (const Job& job :
       {Job{}, Job{.patterns = {"a"}}, Job{.patterns = {"*a"}}, Job{.patterns = {"a", "b"}},
        Job{.patterns = {"a"}, .case_sensitive = true},
        Job{.patterns = {"A"}, .case_sensitive = true}, Job{.prefix = "a"},
        Job{.prefix = "a", .case_sensitive = true}, Job{.zero_bytes = 1}, Job{.zero_bytes = 2},
        Job{.score = Score::zero_bytes}}) {
    CHECK_FALSE(std::ranges::contains(forms, get_form(job)));
    forms.push_back(get_form(job));
  }
}

TEST_CASE("pattern, contains and pattern-file append to one list") {
  Job job;
  set_job_option(job, "pattern", "ab");
  set_job_option(job, "contains", "0xc0ffee");
  set_job_option(job, "pattern-file", "1\n*2\n");
  CHECK(job.patterns == Patterns{"ab", "*c0ffee*", "1", "*2"});
}

TEST_CASE("a pattern file gives the same patterns however it was saved") {
  for (const char* text :
       {"dead\n*beef", "dead\r\n*beef\r\n", "dead\r*beef\r", "\xef\xbb\xbf\"dead\"\n'*beef'\n",
        "# names\n\n  dead # first\n\t*beef\n\n", "Patterns\ndead\n*beef\n",
        "pattern;;\ndead;;\n;;\n*beef;;\n", "dead, *beef\n", "dead\xc2\xa0\n*beef\n"}) {
    CAPTURE(text);
    CHECK(parse_pattern_file("file", text) == Patterns{"dead", "*beef"});
  }
}

TEST_CASE("a pattern file that is ambiguous or invalid is refused with the line") {
  const auto check_refused = [](const std::string& text, const char* cause) {
    CHECK_THROWS_WITH_AS(parse_pattern_file("file", text), doctest::Contains(cause),
                         std::invalid_argument);
  };
  check_refused("dead\r\n\r\nbeeg\r\n", "line 3");
  check_refused("1,dead\n2,beef\n", "line 1 has several columns");
  check_refused("My list\ndead\n", "line 1");
  check_refused("1.00E+05\n", "\"+\" at byte 6 is not a hex digit");
  check_refused("# nothing\n\n", "no pattern");
  std::string long_text;
  for (std::size_t i = 0; i <= kMaxPatternCount; ++i) long_text += "a\n";
  check_refused(long_text, "line 100001 exceeds the limit");
}

}  // namespace
}  // namespace minsalt::test
