// What Ethereum's address formats share: <minsalt/create2.hpp>, <minsalt/create3.hpp> and
// <minsalt/safe.hpp>.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/job.hpp"

namespace [[gnu::visibility("default")]] minsalt {

namespace detail {
struct Derivation;
}

/// Ethereum itself allows 48 KiB (EIP-3860); some other chains allow more.
inline constexpr std::size_t kMaxInitCodeBytes = std::size_t{1} << 20;
/// The limit on the text that holds init code: hex, or a compiler's artifact.
inline constexpr std::size_t kMaxArtifactBytes = std::size_t{32} << 20;
/// The search changes the salt's other 8 bytes.
inline constexpr std::size_t kMaxSaltPrefixBytes = 24;

/// How a factory derives the salt of its CREATE2 instruction from the salt that it is passed.
enum class SaltHash {
  none,     ///< Unchanged.
  caller,   ///< `keccak256(caller ‖ salt)`, as in CREATE3Factory.
  createx,  ///< As in CreateX's `_guard`, by the salt's first 21 bytes.
};

/// A contract deployment that lacks its salt. It is immutable, and any thread may use it.
class Deployment {
 public:
  /// A hit's salt is the last 8 bytes of the 32-byte salt, and its digest is the address. Set
  /// further conditions, such as Job::patterns or Job::zero_bytes, on a copy.
  const Job& job() const { return job_; }

  /// The 32-byte salt to pass to the factory: 0x and 64 hex digits.
  std::string salt_hex(const Hit& hit) const;
  /// The salt of the CREATE2 instruction in the same form, if the factory hashes its salt.
  std::optional<std::string> get_guarded_salt_hex(const Hit& hit) const;
  /// 0x and 40 hex digits, in the letter case of EIP-55.
  static std::string address(const Hit& hit);

  /// One line for each input that is valid but probably a mistake.
  const std::vector<std::string>& get_warnings() const;

 protected:
  explicit Deployment(detail::Derivation derivation);

 private:
  std::shared_ptr<const detail::Derivation> derivation_;
  Job job_;
};

/// Uniswap v4 hook flags from a number, or from names with commas or bars between them. A name is
/// a field of Hooks.Permissions (beforeSwap) or a constant of Hooks (BEFORE_SWAP_FLAG), in any
/// case. Throws std::invalid_argument.
unsigned parse_hook_flags(std::string_view text);

}  // namespace minsalt
