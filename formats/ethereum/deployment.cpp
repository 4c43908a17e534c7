#include <stdexcept>
#include <utility>

#include "ethereum/address.hpp"
#include "ethereum/derivation.hpp"
#include "ethereum/hook_flags.hpp"
#include "minsalt/ethereum.hpp"
#include "minsalt/parse.hpp"
#include "minsalt/valid_job.hpp"

namespace minsalt {
namespace {

Job make_address_pipeline(const detail::Derivation& derivation) {
  const detail::SaltLayout& salt = derivation.salt;
  const std::string create2_header = '\xff' + derivation.deployer;
  Job job{
      .hash = Hash::keccak256, .encoding = Encoding::be64, .digest_bytes = detail::kAddressBytes};
  if (salt.guard) {
    job.message = make_template(salt.guard->before + salt.prefix, salt.guard->after);
    job.stages.push_back(
        {Hash::keccak256, to_hex(create2_header) + "{digest}" + to_hex(derivation.code_hash)});
  } else {
    job.message = make_template(create2_header + salt.prefix, derivation.code_hash);
  }
  // CREATE hashes the RLP list of the creator's address and its nonce, which starts at 1.
  if (derivation.has_create3_proxy) job.stages.push_back({Hash::keccak256, "d694{digest:20}01"});
  return job;
}

// The job is valid without the flags, so an error can only concern them. ValidJob's own message
// would name a mask.
void apply_hook_flags(Job& job, unsigned flags) {
  const ValidJob without_flags(job);
  job.mask = detail::make_hook_mask(flags);
  try {
    const ValidJob with_flags(job);
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument(
        "--hook-flags contradict --suffix or --prefix: the flags are the address's last 14 bits");
  }
}

Job make_address_job(const detail::Derivation& derivation) {
  Job job = make_address_pipeline(derivation);
  const auto& [prefix, suffix, case_sensitive, hook_flags] = derivation.condition;
  job.prefix = prefix;
  job.suffix = suffix;
  job.case_sensitive = case_sensitive;
  if (const auto counter = derivation.salt.fixed_counter) {
    job.from = *counter;
    job.to = counter;
    job.zero_bits = 0;  // A search requires a condition, and every address meets this one.
  }
  if (hook_flags) {
    apply_hook_flags(job, *hook_flags);
  } else {
    const ValidJob validated(job);
  }
  return job;
}

std::string get_salt_bytes(const detail::SaltLayout& salt, const Hit& hit) {
  return salt.prefix + detail::encode_abi_word(hit.salt).substr(kMaxSaltPrefixBytes);
}

}  // namespace

Deployment::Deployment(detail::Derivation derivation)
    : derivation_(std::make_shared<const detail::Derivation>(std::move(derivation))),
      job_(make_address_job(*derivation_)) {}

std::string Deployment::salt_hex(const Hit& hit) const {
  return "0x" + to_hex(get_salt_bytes(derivation_->salt, hit));
}

std::optional<std::string> Deployment::get_guarded_salt_hex(const Hit& hit) const {
  const detail::SaltLayout& salt = derivation_->salt;
  return salt.guard.transform([&](const detail::SaltGuard& guard) {
    return "0x" + to_hex(detail::keccak256(guard.before + get_salt_bytes(salt, hit) + guard.after));
  });
}

std::string Deployment::address(const Hit& hit) {
  return detail::format_address(hit.digest.bytes());
}

const std::vector<std::string>& Deployment::get_warnings() const { return derivation_->warnings; }

}  // namespace minsalt
