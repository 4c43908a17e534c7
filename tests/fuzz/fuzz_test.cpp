#include <doctest/doctest.h>

#include <algorithm>
#include <cctype>
#include <minsalt/batch_reader.hpp>
#include <minsalt/checkpoint.hpp>
#include <minsalt/detail/fingerprint.hpp>
#include <minsalt/git.hpp>
#include <minsalt/job_options.hpp>
#include <minsalt/profile.hpp>
#include <minsalt/search.hpp>
#include <sstream>

#include "batch_jobs/scratch_folder.hpp"
#include "fuzz/mutation.hpp"
#include "kernels/oracle.hpp"

namespace minsalt::test {
namespace {

constexpr std::uint64_t kCases = 24'000;

std::string without(std::string text, std::string_view bytes) {
  std::erase_if(text, [&](char c) { return bytes.contains(c); });
  return text;
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

TEST_CASE("a template is spelt again from the bytes that it hashes") {
  // No mutant holds the 32 bytes of this salt by chance.
  const std::string salt = std::string(24, '\0') + "saltmark";
  fuzz(
      kCases, {"{salt}", "a{{b}}{salt}c", "{{{salt}}}", "{{salt}} {salt} Как дела?"},
      [](std::string_view text) {
        return ValidJob({.message = std::string(text), .encoding = Encoding::be256});
      },
      [&](const std::string& text, const ValidJob& job) {
        const std::string message = job.message(0x73616c746d61726b);
        const std::size_t at = message.find(salt);
        REQUIRE(make_template(message.substr(0, at), message.substr(at + salt.size())) == text);
      });
}

TEST_CASE("hex is spelt again from its bytes") {
  fuzz(
      kCases, {"", "0x00ff", "0XaBcD", "0123456789abcdefABCDEF"},
      [](std::string_view text) { return parse_hex("hex", text); },
      [](const std::string& text, const std::string& bytes) {
        const std::string lower = lower_case(text);
        REQUIRE((lower == to_hex(bytes) || lower == "0x" + to_hex(bytes)));
      });
}

TEST_CASE("a number is spelt again from its value") {
  fuzz(
      kCases, {"0", "0x1F", "1e5", "18446744073709551615", "0xffffffffffffffff"},
      [](std::string_view text) { return parse_number("number", text); },
      [](const std::string& text, std::uint64_t number) {
        const bool hex = lower_case(text).starts_with("0x");
        const std::string given = lower_case(text.substr(hex ? 2 : 0));
        std::ostringstream digits;
        digits.width(static_cast<std::streamsize>(given.size()));
        digits.fill('0');
        digits << (hex ? std::hex : std::dec) << number;
        REQUIRE(digits.str() == given);
      });
}

// The template's line, and then a line `name value` for each option.
Job job_from_lines(std::string_view text) {
  std::istringstream lines{std::string(text)};
  Job job;
  std::getline(lines, job.message);
  for (std::string name, value; std::getline(lines, name, ' ') && std::getline(lines, value);) {
    set_job_option(job, name, value);
  }
  const Range range = ValidJob(job).range().first(40);
  job.to = range.to;
  if (!job.best && !ValidJob(job).has_condition()) job.zero_bits = 1;
  return job;
}

TEST_CASE("a job from any options that pass gives the oracle's answer") {
  const std::string zeros(30, '0');
  fuzz(kCases,
       {"a{salt}\nprefix 0\nsuffix 0xF\ncount 3\nfrom 95\nto 4294967296",
        "{salt}b\nhash SHA-1\nalphabet 01x\nwidth 70\nzero-bits 2",
        "0x00 ff{salt}AB\nhex yes\nencoding le32\nhash sha256d\ndigest-order little\nbest 1",
        "{salt}\nhash keccak256\nencoding HEX\ndigest-bytes 2\nbelow 3fff\nmask 0101=0001",
        "{salt}\nhash md5\nfrom 18446744073709551600\nbelow 7f" + zeros},
       job_from_lines, [](const std::string&, const Job& job) {
         REQUIRE(search(job, {.threads = 1}).hits == oracle(ValidJob(job)));
       });
}

TEST_CASE("a checkpoint with a right checksum is refused, or holds ordered hits") {
  const auto body_of = [](const Checkpoint& checkpoint) {
    const std::string text = to_text(checkpoint);
    return text.substr(0, text.rfind("sha256 "));
  };
  fuzz(
      kCases, {body_of({"job", 1000, {0, 7, 999}}), body_of({"job", {}, {5, kLastSalt}})},
      [](std::string_view body) {
        return parse_checkpoint(std::string(body) + "sha256 " + detail::fingerprint(body) + '\n');
      },
      [](const std::string&, const Checkpoint& checkpoint) {
        const auto& salts = checkpoint.salts;
        REQUIRE(std::ranges::adjacent_find(salts, std::greater_equal()) == salts.end());
        REQUIRE((salts.empty() || !checkpoint.next || salts.back() < *checkpoint.next));
        REQUIRE(parse_checkpoint(to_text(checkpoint)) == checkpoint);
      });
}

TEST_CASE("a checkpoint that has changed in any way is refused") {
  const std::string whole = to_text({"job", 1000, {0, 7, 999}});
  fuzz(kCases, {whole}, parse_checkpoint,
       [&](const std::string& text, const Checkpoint&) { REQUIRE(text == whole); });
}

TEST_CASE("a profile keeps its entries when another is saved") {
  const ScratchFolder folder;
  const ProfileEntry added{{"another", "md5", "scalar", 1}, 5};
  fuzz(kCases / 10,
       {R"({"version":1,"entries":[{"processor":"Zen \u00e9","hash":"md5","backend":"avx2",)"
        R"("threads":2,"grain":"4096"}],"more":[[[[[[[1]]]]]]]})"},
       parse_profile, [&](const std::string& text, Profile profile) {
         folder.write("profile", text);
         save_to_profile(folder / "profile", added);
         profile.entries.push_back(added);
         REQUIRE(load_profile(folder / "profile").entries == profile.entries);
       });
}

TEST_CASE("padding a commit changes only white space, and the result can be padded again") {
  const std::string people = "\nauthor A <a@b> 1 +0000\ncommitter A <a@b> 1 +0000\n";
  fuzz(
      kCases,
      {"tree " + std::string(40, 'a') + people + "\nSubject {salt}\n\nBody \t\n",
       "tree " + std::string(40, 'd') + people + "\nSubject\n\n" + std::string(140, 'x') +
           "\n\nKey: value\n\n# y\n",
       "tree " + std::string(64, 'b') + people,
       "tree " + std::string(40, 'c') + people + "gpgsig BEGIN\n \n abc\n END\n\nSigned\r\n"},
      [](std::string_view object) { return GitCommit(object, "0"); },
      [](const std::string& text, const GitCommit& commit) {
        const ValidJob job(commit.job());
        const Hit hit = job.hash(0x5a5a'0000'ffff'1234);
        const std::string padded = commit.object(hit);
        // The padding is white space, and may be a header with these letters in its name.
        REQUIRE(without(padded, " \t\npading") == without(text, " \t\npading"));
        REQUIRE(job.message(hit.salt) == "commit " + std::to_string(padded.size()) + '\0' + padded);
        REQUIRE(GitCommit(padded, "0").object(hit) == padded);
      });
}

// Each row as the line that a batch would print, with a fingerprint of its job.
std::vector<std::string> rows_of(std::string_view text, std::size_t piece) {
  std::vector<std::string> rows;
  BatchReader reader([&](const BatchRow& row) {
    std::string meaning;
    try {
      meaning = row.job ? detail::fingerprint(ValidJob(*row.job)) : row.job.error();
    } catch (const std::invalid_argument& error) {
      meaning = error.what();
    }
    rows.push_back(to_json(BatchResult{std::unexpected(meaning), row.id, row.line}));
  });
  for (std::size_t at = 0; at < text.size(); at += piece) reader.feed(text.substr(at, piece));
  reader.finish();
  return rows;
}

TEST_CASE("a batch file gives the same rows however it is cut, and each prints as one line") {
  fuzz(
      kCases,
      {"id,template,zero-bits\r\n1,a{salt},8.0\r\nb,\"x,\"\"y\"\"\n{salt}\",\r\n",
       "\xEF\xBB\xBFTitle\nTemplate;Hash;Best\n\n{salt}é;md5;yes",
       "template\tprefix\tfrom\r{salt}\t0x00\t1E+5\r",
       R"({"id":-7,"template":"\u00e9{salt}","count":2,"to":"9","best":null})"
       "\n"
       R"({"id":"a","template":"{salt}00","hex":true,"prefix":[1]})"},
      [](std::string_view text) { return rows_of(text, text.size()); },
      [](const std::string& text, const std::vector<std::string>& rows) {
        REQUIRE(std::ranges::all_of(rows, is_one_plain_line));
        REQUIRE(rows_of(text, 1 + text.size() % 5) == rows);
      });
}

}  // namespace
}  // namespace minsalt::test
