#include <doctest/doctest.h>

#include <set>
#include <stdexcept>

#include "minsalt/batch.hpp"
#include "minsalt/formats.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/run_options.hpp"

namespace minsalt::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("no two options of a format and a run have the same spelling") {
  for (const Format& format : get_formats()) {
    std::vector<Option> options = select_options(get_run_options());
    if (format.operand) options.push_back(*format.operand);
    for (const OptionGroup& group : format.groups) options.append_range(group.options);
    std::set<std::string_view> spellings;
    for (const Option& option : options) {
      CAPTURE(format.name);
      CAPTURE(option.name);
      CHECK(spellings.insert(option.name).second);
      for (const std::string_view alias : option.get_aliases())
        CHECK(spellings.insert(alias).second);
    }
  }
}

TEST_CASE("a search by option names finds the hits of the same Job") {
  const Format& format = get_format("search");
  OptionValues values{{"template", "abc{salt}"}, {"threads", "1"}, {"timeout", "5m"}};
  values.add(*find_option(format, "Zero_Bits"), "8");
  values.add(*find_option(format, "--count"), "3");
  const PreparedJob prepared = prepare_job(format, values);
  const RunSettings settings = parse_run_settings(values);
  CHECK(settings.timeout == 5min);
  CHECK(search(prepared, ValidJob(prepared.job), settings).hits ==
        search(Job{.message = "abc{salt}", .zero_bits = 8, .count = 3}).hits);
  CHECK(parse_batch_options(values).row_timeout == 5min);
}

TEST_CASE("every file is read through the values' reader, and standard input only on request") {
  OptionValues values{{"template-file", "a"}, {"pattern-file", "b"}};
  values.file_reader = [](const std::string& path, std::size_t) {
    return path == "a" ? "x{salt}"
                       : "\xEF\xBB\xBF"
                         "00\nff\n";
  };
  const Job job = prepare_job(get_format("search"), values).job;
  CHECK(job.message == "x{salt}");
  CHECK(job.patterns == std::vector<std::string>{"00", "ff"});
  CHECK_THROWS_WITH(prepare_job(get_format("nostr"), {{"bits", "1"}}),
                    doctest::Contains("missing event"));
  CHECK_THROWS_WITH(prepare_job(get_format("nostr"), {}), "missing required option --bits N");
}

TEST_CASE("a duration is seconds, or numbers with units") {
  for (const auto& [text, expected] : std::vector<std::pair<const char*, std::chrono::nanoseconds>>{
           {"0", 0s},
           {"0.5", 500ms},
           {"1e3", 1000s},
           {"250ms", 250ms},
           {"5m", 5min},
           {"5 MIN", 5min},
           {"1h30m", 90min},
           {"1h 30m 1.5s", 90min + 1500ms},
           {"2d", 48h}}) {
    CHECK(parse_duration("--timeout", text) == expected);
  }
  for (const char* text : {"", "m", "-1", "-1s", "1h-1m", "1h30", "5x", "nan", "inf", "infs",
                           "1e10", "1e999s", "99999d"}) {
    CHECK_THROWS_WITH_AS(parse_duration("--timeout", text),
                         doctest::Contains(("invalid --timeout " + quote(text)).c_str()),
                         std::invalid_argument);
  }
}

TEST_CASE("a byte count has binary and decimal units") {
  for (const auto& [text, expected] :
       std::vector<std::pair<const char*, std::uint64_t>>{{"0", 0},
                                                          {"18446744073709551615", UINT64_MAX},
                                                          {"7b", 7},
                                                          {"1M", 1 << 20},
                                                          {"64 KiB", 65536},
                                                          {"1.5GB", 1'500'000'000},
                                                          {"1kB", 1000},
                                                          {"2t", 2ULL << 40}}) {
    CHECK(parse_byte_count("--max-bytes", text) == expected);
  }
  for (const char* text :
       {"", "M", "1.5", "-1K", "1M1K", "1Q", "18446744073709551616", "16777216T"}) {
    CHECK_THROWS_AS(parse_byte_count("--max-bytes", text), std::invalid_argument);
  }
}

}  // namespace
}  // namespace minsalt::test
