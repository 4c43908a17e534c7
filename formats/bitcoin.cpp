#include "minsalt/bitcoin.hpp"

#include <algorithm>
#include <stdexcept>

#include "minsalt/parse.hpp"
#include "minsalt/valid_job.hpp"

namespace minsalt {
namespace {

constexpr std::size_t kHeaderBytes = 80;
constexpr std::size_t kBitsOffset = 72;
constexpr std::size_t kNonceOffset = 76;

// `bits` is a length in bytes, then a sign bit and the number's leading 23 bits. The three
// refusals are those of Bitcoin Core's SetCompact and CheckProofOfWork.
std::string expand_target(const std::string& bits) {
  const auto refusal = [&](const std::string& fault) {
    return std::invalid_argument("invalid header: the compact target 0x" + to_hex(bits) + " " +
                                 fault);
  };
  std::string number = bits.substr(1);
  const bool negative = (number[0] & 0x80) != 0;
  number[0] &= 0x7f;
  number.resize(static_cast<unsigned char>(bits[0]));
  number.erase(0, number.find_first_not_of('\0'));
  if (number.empty()) throw refusal("is zero");
  if (negative) throw refusal("is negative");
  constexpr std::size_t kTargetBytes = 32;
  if (number.size() > kTargetBytes) throw refusal("overflows 256 bits");
  return std::string(kTargetBytes - number.size(), '\0') + number;
}

}  // namespace

BitcoinHeader::BitcoinHeader(std::string_view hex) {
  const std::size_t digits = hex_digits("header", hex).size();
  if (digits != 2 * kHeaderBytes) {
    throw_invalid_value("header", hex,
                        "expected 160 hex digits (80 bytes), not " + std::to_string(digits));
  }
  const std::string bytes = parse_hex("header", hex).substr(0, kNonceOffset);
  std::string bits = bytes.substr(kBitsOffset);
  std::ranges::reverse(bits);
  job_ = {.message = make_template(bytes),
          .hash = Hash::sha256d,
          .encoding = Encoding::le32,
          .below = to_hex(expand_target(bits)),
          .digest_order = DigestOrder::little};
}

std::string BitcoinHeader::header(const Hit& hit) const {
  return to_hex(ValidJob(job_).message(hit.salt));
}

}  // namespace minsalt
