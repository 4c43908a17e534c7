#include <doctest/doctest.h>

#include <stdexcept>
#include <string>

#include "minsalt/job_options.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/valid_job.hpp"

namespace minsalt::test {
namespace {

std::string written(Job job, std::uint64_t salt) {
  job.message = "{salt}";
  return ValidJob(job).message(salt);
}

TEST_CASE("the reference gives each hash's published digest of abc") {
  const auto digest = [](Hash hash) {
    return ValidJob({.message = "a{salt}c", .hash = hash, .encoding = Encoding::hex})
        .hash(11)
        .digest.hex();
  };
  CHECK(digest(Hash::md5) == "900150983cd24fb0d6963f7d28e17f72");
  CHECK(digest(Hash::sha1) == "a9993e364706816aba3e25717850c26c9cd0d89d");
  CHECK(digest(Hash::sha256) == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(digest(Hash::sha256d) ==
        "4f8b42c22dd3729b519ba6f68d2da7cc5b2d606d05daed5ad5128cc03e6c6358");
  CHECK(digest(Hash::keccak256) ==
        "4e03657aea45a94fc7d47ba826c8d667c0d1e6e33a64a036ec44f58fa12d6c45");
  CHECK(digest(Hash::sha3_256) ==
        "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532");
  CHECK(digest(Hash::sha512) ==
        "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
        "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f");
  CHECK(digest(Hash::blake2b) ==
        "ba80a53f981c4d0d6a2797b69f12f6e94c212f14685ac4b74b12bb6fdbffa2d1"
        "7d87c5392aab792dc252d5de4533cc9518d38aa8dbf1925ab92386edd4009923");
}

TEST_CASE("each encoding writes a salt as documented") {
  CHECK(written({}, 0) == "0");
  CHECK(written({}, kLastSalt) == "18446744073709551615");
  CHECK(written({.width = 5}, 42) == "00042");
  CHECK(written({.width = 2}, 1234) == "1234");
  CHECK(written({.encoding = Encoding::hex}, 0xbeef) == "beef");
  CHECK(written({.encoding = Encoding::upper_hex, .width = 6}, 0xbeef) == "00BEEF");
  CHECK(written({.alphabet = "xy", .width = 5}, 6) == "xxyyx");
  CHECK(to_hex(written({.encoding = Encoding::le32}, 0x010203)) == "03020100");
  CHECK(to_hex(written({.encoding = Encoding::be32}, 0x010203)) == "00010203");
  CHECK(to_hex(written({.encoding = Encoding::le64}, 0x0102)) == "0201000000000000");
  CHECK(to_hex(written({.encoding = Encoding::be64}, 0x0102)) == "0000000000000102");
  CHECK(to_hex(written({.encoding = Encoding::be256}, 0x0102)) == std::string(60, '0') + "0102");
}

TEST_CASE("a template's braces and hex become its bytes") {
  CHECK(ValidJob({.message = "{{{salt}}} {{salt}}"}).message(7) == "{7} {salt}");
  CHECK(ValidJob({.message = "0x4A 4b\r\n{salt}0X4c\n", .hex = true}).message(7) == "JK7L");
  CHECK(ValidJob({.message = make_template("}{salt}{", "}}")}).message(7) == "}{salt}{7}}");
}

TEST_CASE("a digest is reversed first, and then cut to its last bytes") {
  const ValidJob job({.message = "{salt}",
                      .hash = Hash::md5,
                      .digest_order = DigestOrder::little,
                      .digest_bytes = 3});
  CHECK(job.hash(1).digest.hex() == "42cac4");
  CHECK(
      ValidJob({.message = "{salt}", .hash = Hash::md5, .digest_bytes = 3}).hash(1).digest.hex() ==
      "75849b");
}

TEST_CASE("a bad job is refused with its cause") {
  const auto refused = [](const char* cause, const Job& job) {
    CHECK_THROWS_WITH_AS(ValidJob{job}, doctest::Contains(cause), std::invalid_argument);
  };
  refused("missing {salt}", {.message = "{{salt}}"});
  refused("more than once", {.message = "{salt}{salt}"});
  refused("brace at byte 2", {.message = "a{Salt}"});
  refused("odd number", {.message = "abc{salt}", .hex = true});
  refused("\"g\" at byte 2 is not a hex digit", {.message = "{salt}0g", .hex = true});
  refused("16 MiB", {.message = std::string(kMaxTemplateBytes, 'a') + "{salt}"});
  refused("appears twice", {.message = "{salt}", .alphabet = "aba"});
  refused("two digits", {.message = "{salt}", .alphabet = "a"});
  refused("ASCII", {.message = "{salt}", .alphabet = "aé"});
  refused("mutually exclusive", {.message = "{salt}", .encoding = Encoding::hex, .alphabet = "ab"});
  refused("fixed size", {.message = "{salt}", .encoding = Encoding::le32, .width = 4});
  refused("limit of 1024", {.message = "{salt}", .width = kMaxWidth + 1});
  refused("largest salt, 4294967295",
          {.message = "{salt}", .encoding = Encoding::be32, .to = 1ULL << 32});
  refused("--from 5 exceeds --to 4", {.message = "{salt}", .from = 5, .to = 4});
  refused("count", {.message = "{salt}", .count = 0});
  refused("--best and --count 2", {.message = "{salt}", .count = 2, .best = true});
  refused("digest-bytes", {.message = "{salt}", .hash = Hash::md5, .digest_bytes = 17});
}

TEST_CASE("options are read as people type them") {
  Job job;
  set_job_option(job, "hash", "SHA-1");
  set_job_option(job, "encoding", "HEX");
  set_job_option(job, "best", "TRUE");
  set_job_option(job, "to", "0xFF");
  CHECK(job.hash == Hash::sha1);
  CHECK(job.encoding == Encoding::upper_hex);
  CHECK(job.best);
  CHECK(job.to == 255);

  const auto refused = [&](const char* name, const char* value, const char* cause) {
    CHECK_THROWS_WITH_AS(set_job_option(job, name, value), doctest::Contains(cause),
                         std::invalid_argument);
  };
  refused("hash", "sha3", "md5, sha1");
  refused("prefix", "", "empty");
  refused("from", "-1", "expected an integer");
  refused("from", "18446744073709551616", "expected an integer");
  refused("from", "1e9", "without an exponent");
  refused("zerobits", "1", "unknown job option");
}

}  // namespace
}  // namespace minsalt::test
