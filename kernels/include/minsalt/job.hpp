#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/digest.hpp"

namespace [[gnu::visibility("default")]] minsalt {

inline constexpr std::size_t kMaxTemplateBytes = std::size_t{16} << 20;
inline constexpr unsigned kMaxWidth = 1024;
inline constexpr std::uint64_t kMaxCount = 10'000'000;
/// The most elements of Job::stages, and the longest message of one, with its part of the digest.
inline constexpr std::size_t kMaxStageCount = 8;
inline constexpr std::size_t kMaxStageBytes = 512;

/// sha256d is SHA-256 twice. keccak256 has Ethereum's padding, not SHA3-256's. blake2b has no key
/// and a digest of 64 bytes.
enum class Hash { md5, sha1, sha256, sha256d, keccak256, sha512, sha3_256, blake2b };

/// A further hash, of a message that contains the previous digest.
struct Stage {
  Hash hash = Hash::sha256;
  /// Hex around one `{digest}`, or `{digest:N}` for the last N bytes of the previous digest.
  std::string message = "{digest}";
};

/// What `Job::best` optimizes: the lowest digest, or the most zero bytes.
enum class Score { lowest, zero_bytes };

/// How a salt becomes bytes: as text, or as a binary number of a fixed size.
enum class Encoding { dec, hex, upper_hex, le32, be32, le64, be64, be256 };

/// `little` reverses the digest's bytes before it is tested and reported, as Bitcoin does.
enum class DigestOrder { big, little };

/// What to search for. Hex may be in either case, with or without 0x. An empty text sets no
/// condition, and all the conditions that are set must hold.
struct Job {
  /// The template: `{salt}` exactly once, and `{{` and `}}` for literal braces.
  std::string message{};
  /// The text around `{salt}` is hex bytes.
  bool hex = false;
  Hash hash = Hash::sha256;
  Encoding encoding = Encoding::dec;
  /// The digits of a text encoding in any radix, lowest first, in place of `encoding`.
  std::string alphabet{};
  /// The least number of digits; a shorter salt is padded on the left with the lowest digit.
  unsigned width = 0;
  /// The hashes that follow `hash`, in order. Conditions and hits refer to the last digest.
  std::vector<Stage> stages{};

  /// The digest's hex starts so.
  std::string prefix{};
  /// The digest's hex ends so.
  std::string suffix{};
  /// The digest starts with this many zero bits.
  std::optional<unsigned> zero_bits{};
  /// "MASK=VALUE", both as long as the digest: `digest & MASK == VALUE`.
  std::string mask{};
  /// The digest is at most this hex number, which is as long as the digest.
  std::string below{};
  /// The digest's hex matches any one of these. `X`, `x`, `.` and `?` match any digit, and `*` any
  /// run of digits. A pattern with no `*` that is shorter than the digest is a prefix.
  std::vector<std::string> patterns{};
  /// At least this many of the digest's bytes are zero.
  std::optional<unsigned> zero_bytes{};
  /// The letters of `prefix`, `suffix` and `patterns` must have the case that EIP-55 gives them.
  /// It needs a digest of 20 bytes.
  bool case_sensitive = false;
  DigestOrder digest_order = DigestOrder::big;
  /// Only this many bytes from the digest's end are tested and reported; 0 keeps all.
  unsigned digest_bytes = 0;

  std::uint64_t from = 0;
  /// Inclusive. By default the largest salt that the encoding holds.
  std::optional<std::uint64_t> to{};
  /// Find this many least salts.
  std::uint64_t count = 1;
  /// Find the salt with the best `score` in the range, and the least of them if several tie.
  bool best = false;
  Score score = Score::lowest;

  /// A last test of each salt that meets the conditions. Many threads call it at once, in any
  /// order and for salts above the answer too, so it must depend on its argument alone.
  std::function<bool(const Hit&)> filter{};
  /// The share of its calls that `filter` accepts. Only time estimates use it.
  double filter_pass_rate = 1;
  /// Stands for `filter` where jobs are compared, as a checkpoint does: filters that accept
  /// different salts need different names.
  std::string filter_name{};
};

/// The template whose message is `before`, the salt, and `after`, whatever bytes they hold.
std::string make_template(std::string_view before, std::string_view after = {});

/// The name that the command line uses.
std::string_view name(Hash hash);

}  // namespace minsalt
