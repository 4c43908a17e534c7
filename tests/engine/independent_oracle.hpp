// The manual's definition of a search, written on Crypto++ and strings. It shares no template,
// encoding or condition code with the product.
#pragma once

#define CRYPTOPP_ENABLE_NAMESPACE_WEAK 1
#include <cryptopp/blake2.h>
#include <cryptopp/keccak.h>
#include <cryptopp/md5.h>
#include <cryptopp/sha.h>
#include <cryptopp/sha3.h>

#include <algorithm>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "minsalt/job.hpp"

namespace minsalt::test::independent {

template <class Algorithm>
std::string hash_with(const std::string& bytes) {
  std::string digest(Algorithm::DIGESTSIZE, '\0');
  Algorithm().CalculateDigest(reinterpret_cast<CryptoPP::byte*>(digest.data()),
                              reinterpret_cast<const CryptoPP::byte*>(bytes.data()), bytes.size());
  return digest;
}

inline std::string hash_bytes(Hash hash, const std::string& bytes) {
  if (hash == Hash::md5) return hash_with<CryptoPP::Weak::MD5>(bytes);
  if (hash == Hash::sha1) return hash_with<CryptoPP::SHA1>(bytes);
  if (hash == Hash::keccak256) return hash_with<CryptoPP::Keccak_256>(bytes);
  if (hash == Hash::sha512) return hash_with<CryptoPP::SHA512>(bytes);
  if (hash == Hash::sha3_256) return hash_with<CryptoPP::SHA3_256>(bytes);
  if (hash == Hash::blake2b) return hash_with<CryptoPP::BLAKE2b>(bytes);
  const std::string digest = hash_with<CryptoPP::SHA256>(bytes);
  return hash == Hash::sha256d ? hash_with<CryptoPP::SHA256>(digest) : digest;
}

inline std::string encode_salt(const Job& job, std::uint64_t salt) {
  if (!job.alphabet.empty()) {
    std::string text;
    for (; salt != 0 || text.size() < std::max(job.width, 1U); salt /= job.alphabet.size()) {
      text.insert(0, 1, job.alphabet[salt % job.alphabet.size()]);
    }
    return text;
  }
  std::string little;
  for (int shift = 0; shift < 64; shift += 8) little += static_cast<char>(salt >> shift);
  const std::string big(little.rbegin(), little.rend());
  const unsigned width = std::max(job.width, 1U);
  switch (job.encoding) {
    case Encoding::dec:
      return std::format("{:0{}}", salt, width);
    case Encoding::hex:
      return std::format("{:0{}x}", salt, width);
    case Encoding::upper_hex:
      return std::format("{:0{}X}", salt, width);
    case Encoding::le32:
      return little.substr(0, 4);
    case Encoding::be32:
      return big.substr(4);
    case Encoding::le64:
      return little;
    default:
      return std::string(job.encoding == Encoding::be256 ? 24 : 0, '\0') + big;
  }
}

inline std::string fill_stage_template(const std::string& text, const std::string& digest) {
  std::string message;
  for (std::size_t i = 0; i < text.size();) {
    if (text[i] == '{') {
      const bool is_slice = text[i + 7] == ':';
      message += digest.substr(is_slice ? digest.size() - std::stoul(text.substr(i + 8)) : 0);
      i = text.find('}') + 1;
    } else {
      message += static_cast<char>(std::stoi(text.substr(i, 2), nullptr, 16));
      i += 2;
    }
  }
  return message;
}

/// In lower-case hex. The template is not hex.
inline std::string get_digest(const Job& job, std::uint64_t salt) {
  std::string message;
  for (std::size_t i = 0; i < job.message.size(); ++i) {
    if (job.message.compare(i, 6, "{salt}") == 0) {
      message += encode_salt(job, salt);
      i += 5;
    } else {
      message += job.message[i];
      i += job.message[i] == '{' || job.message[i] == '}';
    }
  }
  std::string digest = hash_bytes(job.hash, message);
  for (const auto& [hash, text] : job.stages)
    digest = hash_bytes(hash, fill_stage_template(text, digest));
  if (job.digest_order == DigestOrder::little) std::ranges::reverse(digest);
  if (job.digest_bytes != 0) digest.erase(0, digest.size() - job.digest_bytes);
  std::string hex;
  for (const unsigned char byte : digest) {
    hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  }
  return hex;
}

/// The conditions are in lower-case hex without 0x.
inline bool meets_conditions(const Job& job, const std::string& hex) {
  const auto get_nibble = [](char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; };
  for (unsigned bit = 0; bit < job.zero_bits.value_or(0); ++bit) {
    if ((get_nibble(hex[bit / 4]) & 8 >> bit % 4) != 0) return false;
  }
  for (std::size_t i = 0; i < hex.size() && !job.mask.empty(); ++i) {
    const int masked = get_nibble(hex[i]) & get_nibble(job.mask[i]);
    if (masked != get_nibble(job.mask[hex.size() + 1 + i])) return false;
  }
  return hex.starts_with(job.prefix) && hex.ends_with(job.suffix) &&
         (job.below.empty() || hex <= job.below);
}

/// Each hit's salt and digest. `job.to` must be set.
inline std::vector<std::pair<std::uint64_t, std::string>> find_hits(const Job& job) {
  std::vector<std::pair<std::uint64_t, std::string>> hits;
  for (std::uint64_t salt = job.from;; ++salt) {
    const std::string hex = get_digest(job, salt);
    if (meets_conditions(job, hex)) {
      if (job.best && !hits.empty() && hex < hits[0].second) hits.clear();
      if (hits.size() < job.count) hits.emplace_back(salt, hex);
    }
    if (salt == job.to || (!job.best && hits.size() == job.count)) return hits;
  }
}

}  // namespace minsalt::test::independent
