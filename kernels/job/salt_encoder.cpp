#include "job/salt_encoder.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

SaltEncoder binary(std::size_t bytes, bool lowest_first) {
  std::string digits(256, '\0');
  for (std::size_t i = 0; i < digits.size(); ++i) digits[i] = static_cast<char>(i);
  return {std::move(digits), bytes, lowest_first, bytes == 4 ? 0xffff'ffff : kLastSalt};
}

SaltEncoder named(Encoding encoding) {
  switch (encoding) {
    case Encoding::dec:
      return {"0123456789"};
    case Encoding::hex:
      return {"0123456789abcdef"};
    case Encoding::upper_hex:
      return {"0123456789ABCDEF"};
    case Encoding::le32:
      return binary(4, true);
    case Encoding::be32:
      return binary(4, false);
    case Encoding::le64:
      return binary(8, true);
    case Encoding::be64:
      return binary(8, false);
    case Encoding::be256:
      return binary(32, false);
  }
  throw std::invalid_argument("invalid --encoding: not a value of minsalt::Encoding");
}

SaltEncoder from_alphabet(const std::string& alphabet) {
  std::array<bool, 128> seen{};
  for (const char c : alphabet) {
    const auto code = static_cast<unsigned char>(c);
    if (code >= seen.size()) {
      throw_invalid_value("--alphabet", alphabet, "each digit must be one ASCII character");
    }
    if (std::exchange(seen[code], true)) {
      throw_invalid_value("--alphabet", alphabet, quote({&c, 1}) + " appears twice");
    }
  }
  if (alphabet.size() < 2)
    throw_invalid_value("--alphabet", alphabet, "expected at least two digits");
  return {alphabet};
}

}  // namespace

std::size_t SaltEncoder::significant(std::uint64_t salt) const {
  std::size_t count = 1;
  for (; salt >= radix(); salt /= radix()) ++count;
  return count;
}

Range SaltEncoder::same_length(std::uint64_t salt) const {
  Range range{0, radix() - 1};
  for (std::size_t length = 1; range.to < largest && (length < width || range.to < salt);
       ++length) {
    if (length >= width) range.from = range.to + 1;
    range.to = range.to >= largest / radix() ? largest : (range.to + 1) * radix() - 1;
  }
  return range;
}

std::string SaltEncoder::write(std::uint64_t salt) const {
  std::string text;
  for (; salt != 0; salt /= radix()) text += digits[salt % radix()];
  if (text.size() < width) text.resize(width, digits[0]);
  if (!lowest_first) std::ranges::reverse(text);
  return text;
}

SaltEncoder make_encoder(const Job& job) {
  if (!job.alphabet.empty() && job.encoding != Encoding::dec) {
    throw std::invalid_argument("--alphabet and --encoding are mutually exclusive");
  }
  SaltEncoder encoder = job.alphabet.empty() ? named(job.encoding) : from_alphabet(job.alphabet);
  if (job.width == 0) return encoder;
  if (encoder.radix() == 256) {
    throw std::invalid_argument("--width " + std::to_string(job.width) +
                                " requires a text --encoding; a binary one has a fixed size");
  }
  if (job.width > kMaxWidth) {
    throw std::invalid_argument("--width " + std::to_string(job.width) + " exceeds the limit of " +
                                std::to_string(kMaxWidth));
  }
  encoder.width = job.width;
  return encoder;
}

}  // namespace minsalt::detail
