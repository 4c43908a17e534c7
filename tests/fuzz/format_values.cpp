// The values and files of each format's options.
#include <doctest/doctest.h>

#include <minsalt/formats.hpp>
#include <minsalt/pattern_file.hpp>
#include <sstream>

#include "fuzz/mutation.hpp"

namespace minsalt::test {
namespace {

// The format's name, and then `|name value` for each option. A file's path is its content.
PreparedJob prepare_from_text(std::string_view text) {
  std::istringstream fields{std::string(text)};
  std::string name;
  std::getline(fields, name, '|');
  const Format& format = get_format(name);
  if (format.uses_working_directory) throw std::invalid_argument("needs a working directory");
  OptionValues values;
  values.file_reader = [](const std::string& path, std::size_t /*max_bytes*/) { return path; };
  for (std::string value; std::getline(fields, name, ' ') && std::getline(fields, value, '|');) {
    const Option* option = find_option(format, name);
    if (option == nullptr) throw std::invalid_argument("unknown option");
    values.add(*option, value);
  }
  PreparedJob prepared = prepare_job(format, values);
  static_cast<void>(ValidJob(prepared.job));
  return prepared;
}

void check_output_is_printable(const std::string& /*text*/, const PreparedJob& prepared) {
  const ValidJob job(prepared.job);
  REQUIRE((job.probability() >= 0 && job.probability() <= 1));
  REQUIRE(std::ranges::all_of(prepared.warnings, is_one_plain_line));
  const Hit hit = job.hash(job.range().to);
  std::string line = format_hit_line(prepared.output, job, hit);
  std::erase(line, '\t');
  REQUIRE(is_one_plain_line(line));
  REQUIRE_FALSE(get_hit_fields(prepared.output, job, hit).empty());
}

TEST_CASE("stages, patterns and template files that pass give a job with one-line hits") {
  fuzz(5000,
       {"search|template a{salt}|then sha512:ff{digest:20}00|then md5:{digest}|pattern 0x?a*b",
        "search|template-file \xEF\xBB\xBF"
        "a{salt}\r\n|template-text 1|contains c0de|zero-bytes 2",
        "search|before {|after }|alphabet a\tb|best 1|score zero-bytes|hash blake2b",
        "search|template {salt}|digest-bytes 20|case-sensitive 1|pattern-file aB\r\n*C0 # x\n"},
       prepare_from_text, check_output_is_printable);
}

TEST_CASE("Ethereum options and artifacts that pass give a job with one-line hits") {
  const std::string address(40, '1');
  const std::string createx = "0xba5Ed099633D3B313e4D5F7bdc1305d3c28ba5Ed";
  fuzz(
      5000,
      {"create2|init-code 0x6080|hook-flags beforeSwap,AFTER_SWAP_FLAG|salt-prefix 00ff",
       R"(create2|init-code-file {"abi":[],"bytecode":{"object":"0x60","linkReferences":{}}}|suffix 0)",
       R"(create2|init-code-file {"abi":[{"type":"constructor","inputs":[{"type":"uint256"}]}],)"
       R"("bytecode":"0x60"}|prefix aB|case-sensitive 1|constructor-args )" +
           std::string(64, '0'),
       "create3|deployer " + createx + "|caller " + address + "|chain-id 1|zero-bytes 1",
       "safe|owner " + address + ',' + createx + "|threshold 2|singleton SafeL2|pattern *ab"},
      prepare_from_text, check_output_is_printable);
}

TEST_CASE("events, stamps and block headers that pass give a job with one-line hits") {
  fuzz(5000,
       {R"(nostr|bits 3|event {"pubkey":")" + std::string(64, 'c') +
            R"(","created_at":1,"kind":1,"tags":[["nonce","1","2"]],"content":"\u00e9\n"})",
        "hashcash|resource a@b|bits 4|date 2701011200|rand abc|extension x=1",
        "bitcoin|header " + std::string(144, '0') + "ffff001d00000000"},
       prepare_from_text, check_output_is_printable);
}

TEST_CASE("a pattern file's patterns are read again from one line each") {
  fuzz(
      10'000, {"pattern\r\n\"0xdead\"\r\n\r\nbe?f # note\r\n*c0", "aa, bb;cc\tdd"},
      [](std::string_view text) { return parse_pattern_file("--pattern-file", text); },
      [](const std::string&, const std::vector<std::string>& patterns) {
        std::string lines;
        for (const std::string& pattern : patterns) lines += pattern + '\n';
        REQUIRE(parse_pattern_file("--pattern-file", lines) == patterns);
      });
}

TEST_CASE("a duration is read again from its milliseconds") {
  fuzz(
      10'000, {"0.5", "1h30m", "250ms", "2d", "1e3s", "5 min"},
      [](std::string_view text) { return parse_duration("--timeout", text); },
      [](const std::string&, std::chrono::nanoseconds duration) {
        const auto whole = std::chrono::floor<std::chrono::milliseconds>(duration);
        const auto again = parse_duration("--timeout", std::to_string(whole.count()) + "ms");
        REQUIRE(std::chrono::round<std::chrono::milliseconds>(again) == whole);
      });
}

TEST_CASE("a byte count is read again from its value") {
  fuzz(
      10'000, {"0", "1M", "1.5GiB", "20kB", "18446744073709551615"},
      [](std::string_view text) { return parse_byte_count("--max-bytes", text); },
      [](const std::string&, std::uint64_t count) {
        REQUIRE(parse_byte_count("--max-bytes", std::to_string(count)) == count);
      });
}

}  // namespace
}  // namespace minsalt::test
