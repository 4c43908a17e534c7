#include "checkpoint/checkpoint_format.hpp"

#include <cryptopp/sha.h>

#include <array>
#include <charconv>
#include <spanstream>
#include <stdexcept>

#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

constexpr std::string_view kVersionLabel = "minsalt checkpoint ";
constexpr std::string_view kVersion = "1";
constexpr std::string_view kChecksumLabel = "sha256 ";
constexpr std::string_view kPastTheEnd = "end";

// Buffers text, and hashes it in blocks on its way to `write`.
class ChecksumWriter {
 public:
  explicit ChecksumWriter(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  void add_line(std::string_view line) {
    buffer_.append(line) += '\n';
    if (buffer_.size() >= 1 << 16) flush();
  }

  std::string take_checksum_line() {
    flush();
    std::array<char, CryptoPP::SHA256::DIGESTSIZE> digest{};
    hash_.Final(reinterpret_cast<CryptoPP::byte*>(digest.data()));
    return std::string(kChecksumLabel) + to_hex({digest.data(), digest.size()});
  }

 private:
  void flush() {
    hash_.Update(reinterpret_cast<const CryptoPP::byte*>(buffer_.data()), buffer_.size());
    write_(buffer_);
    buffer_.clear();
  }

  std::function<void(std::string_view)> write_;
  std::string buffer_;
  CryptoPP::SHA256 hash_;
};

}  // namespace

Checkpoint detail::read_checkpoint(std::istream& input, const PositionSink& on_position) {
  ChecksumWriter checksum([](std::string_view) {});
  std::array<char, 128> buffer{};
  std::uint64_t line_number = 0;
  const auto refuse = [&](const std::string& cause) {
    throw std::invalid_argument("corrupt: " + cause + " at line " + std::to_string(line_number));
  };
  const auto read_line = [&](std::string_view label) {
    ++line_number;
    const bool is_whole = input.getline(buffer.data(), buffer.size()).good();
    const std::string_view line(buffer.data(), static_cast<std::size_t>(input.gcount() - is_whole));
    if (line_number == 1 && !line.starts_with(label)) {
      throw std::invalid_argument("not a minsalt checkpoint, or a corrupt one");
    }
    if (input.eof()) refuse("truncated");
    if (!is_whole || !line.starts_with(label)) refuse("unexpected text");
    if (!line.starts_with(kChecksumLabel)) checksum.add_line(line);
    return line.substr(label.size());
  };
  const auto parse_position = [&](std::string_view text) {
    std::uint64_t position = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), position);
    if (error != std::errc{} || end != text.end()) refuse("invalid number " + quote(text));
    return position;
  };

  if (const auto version = read_line(kVersionLabel); version != kVersion) {
    throw std::invalid_argument("unsupported format version " + quote(version) +
                                "; this minsalt reads version " + std::string(kVersion));
  }
  Checkpoint header{std::string(read_line("job "))};
  if (const auto next = read_line("next "); next != kPastTheEnd) header.next = parse_position(next);
  std::string_view line = read_line("");
  for (std::optional<std::uint64_t> previous; !line.starts_with(kChecksumLabel);
       line = read_line("")) {
    const std::uint64_t position = parse_position(line);
    if (position <= previous || (header.next && position >= *header.next)) {
      refuse("hit out of order");
    }
    on_position(previous.emplace(position));
  }
  if (line != checksum.take_checksum_line()) refuse("checksum mismatch");
  if (input.peek() != std::istream::traits_type::eof()) refuse("data after the checksum");
  return header;
}

void detail::write_checkpoint(const Checkpoint& header,
                              const std::function<void(const PositionSink&)>& for_each_position,
                              const std::function<void(std::string_view)>& write) {
  ChecksumWriter writer(write);
  writer.add_line(std::string(kVersionLabel).append(kVersion));
  writer.add_line("job " + header.job);
  writer.add_line(
      std::string("next ").append(header.next ? std::to_string(*header.next) : kPastTheEnd));
  for_each_position([&](std::uint64_t position) { writer.add_line(std::to_string(position)); });
  write(writer.take_checksum_line() + '\n');
}

std::string to_text(const Checkpoint& checkpoint) {
  std::string text;
  detail::write_checkpoint(
      checkpoint, [&](const auto& sink) { std::ranges::for_each(checkpoint.salts, sink); },
      [&](std::string_view bytes) { text += bytes; });
  return text;
}

Checkpoint parse_checkpoint(std::string_view bytes) {
  std::ispanstream input(bytes);
  std::vector<std::uint64_t> salts;
  Checkpoint checkpoint =
      detail::read_checkpoint(input, [&](std::uint64_t salt) { salts.push_back(salt); });
  checkpoint.salts = std::move(salts);
  return checkpoint;
}

}  // namespace minsalt
