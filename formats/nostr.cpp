#include "minsalt/nostr.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "minsalt/parse.hpp"

namespace minsalt {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t kLastKind = 65'535;
// JavaScript clients round a larger number, and so compute another id.
constexpr std::uint64_t kLastSafeInteger = (std::uint64_t{1} << 53) - 1;

[[noreturn]] void refuse(const std::string& cause) {
  throw std::invalid_argument("invalid event: " + cause);
}

// Parsing does not recurse, but writing does, so the depth is checked between the two.
bool nests_within(const Json& value, unsigned levels) {
  if (!value.is_structured()) return true;
  return levels > 0 && std::ranges::all_of(value, [&](const Json& inner) {
           return nests_within(inner, levels - 1);
         });
}

// A whole number of more than 64 bits has been rounded by the parser.
bool has_huge_number(const Json& value) {
  if (value.is_structured()) return std::ranges::any_of(value, has_huge_number);
  return value.is_number_float() && std::abs(value.get<double>()) >= 0x1p63;
}

Json parse_event(std::string_view text) {
  if (text.size() > kMaxEventBytes) {
    refuse("it exceeds the limit of " + std::to_string(kMaxEventBytes) + " bytes");
  }
  // The parser would take a NUL for the end of the text.
  if (text.contains('\0')) refuse("not JSON in UTF-8: it contains a NUL byte, as UTF-16 does");
  Json event;
  try {
    event = Json::parse(text);
  } catch (const Json::exception& error) {
    // The message starts with a code in brackets, and may end with megabytes of the input.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);
    refuse("not JSON: " + std::string(cause.substr(0, cause.find("; last read")).substr(0, 200)));
  }
  if (!event.is_object()) refuse("expected a JSON object, not " + std::string(event.type_name()));
  if (!nests_within(event, kMaxEventNesting)) {
    refuse("nested deeper than the limit of " + std::to_string(kMaxEventNesting) + " levels");
  }
  return event;
}

Json take(Json& event, const std::string& key) {
  if (!event.contains(key)) refuse(key + " is missing");
  Json value = std::move(event[key]);
  event.erase(key);
  return value;
}

Json take_text(Json& event, const std::string& key) {
  Json value = take(event, key);
  if (!value.is_string()) refuse(key + " is not a string");
  return value;
}

// 1.7e9 and 1700000000.0 are whole numbers to JavaScript, which hashes them as 1700000000.
std::string take_whole_number(Json& event, const std::string& key, std::uint64_t most) {
  const Json value = take(event, key);
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > static_cast<double>(most) || number != std::floor(number)) {
    refuse(key + " is not an integer from 0 to " + std::to_string(most));
  }
  return std::to_string(static_cast<std::uint64_t>(number));
}

std::string take_pubkey(Json& event) {
  const auto text = take_text(event, "pubkey").get<std::string>();
  if (text.size() != 64) refuse("pubkey is not 64 hex digits (an npub must be decoded first)");
  const std::string key = parse_hex("pubkey", text);
  if (key.size() != 32) refuse("pubkey is not 64 hex digits");
  return '"' + to_hex(key) + '"';
}

// All the tags but the nonces.
Json take_tags(Json& event) {
  Json given = event.contains("tags") ? take(event, "tags") : Json::array();
  if (!given.is_array()) refuse("tags is not an array");
  Json kept = Json::array();
  for (std::size_t i = 0; i < given.size(); ++i) {
    Json& tag = given[i];
    if (!tag.is_array() || !std::ranges::all_of(tag, &Json::is_string)) {
      refuse("tag " + std::to_string(i + 1) + " is not an array of strings");
    }
    if (tag.empty() || tag[0] != "nonce") kept.push_back(std::move(tag));
  }
  return kept;
}

// The id is a hash of what JSON.stringify writes, which is also what dump() writes: it escapes all
// that is below U+0020, where NIP-01 names only five. Output is ASCII, which no terminal acts on.
enum class Purpose { hashing, output };

std::string write(const Json& value, Purpose purpose) {
  return value.dump(-1, ' ', purpose == Purpose::output);
}

std::string tags_up_to_nonce(const Json& tags, Purpose purpose) {
  std::string text = write(tags, purpose);
  text.pop_back();
  return text + (tags.empty() ? "" : ",") + R"(["nonce",")";
}

}  // namespace

NostrEvent::NostrEvent(std::string_view json, unsigned bits) {
  if (bits > 256)
    throw std::invalid_argument("--bits " + std::to_string(bits) + " exceeds SHA-256's 256");
  Json event = parse_event(json);
  const std::string pubkey = take_pubkey(event);
  const std::string created_at = take_whole_number(event, "created_at", kLastSafeInteger);
  const std::string kind = take_whole_number(event, "kind", kLastKind);
  const Json tags = take_tags(event);
  const Json content = take_text(event, "content");
  event.erase("id");
  event.erase("sig");
  if (has_huge_number(event)) refuse("a number in another field is too large to keep; quote it");

  const std::string tags_end = R"(",")" + std::to_string(bits) + R"("]],)";
  job_ = {.message = make_template("[0," + pubkey + ',' + created_at + ',' + kind + ',' +
                                       tags_up_to_nonce(tags, Purpose::hashing),
                                   tags_end + write(content, Purpose::hashing) + ']'),
          .hash = Hash::sha256,
          .zero_bits = bits};

  before_ = R"("pubkey":)" + pubkey + R"(,"created_at":)" + created_at + R"(,"kind":)" + kind +
            R"(,"tags":)" + tags_up_to_nonce(tags, Purpose::output);
  // What is left are keys that NIP-01 does not define. They are not hashed, and they stay.
  after_ = tags_end + R"("content":)" + write(content, Purpose::output) +
           (event.empty() ? "" : ",") + write(event, Purpose::output).substr(1);
}

std::string NostrEvent::json(const Hit& hit) const {
  return R"({"id":")" + hit.digest.hex() + R"(",)" + before_ + std::to_string(hit.salt) + after_;
}

}  // namespace minsalt
