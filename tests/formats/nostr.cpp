#include "minsalt/nostr.hpp"

#include "formats/outcomes.hpp"

namespace {

const std::string kPubkey(64, 'b');

// Of two equal keys the later one counts, as in JavaScript.
std::string event_with(const std::string& members) {
  return R"({"pubkey":")" + kPubkey + R"(","created_at":5,"kind":1,"content":"",)" + members + '}';
}

std::string hashed_text(const std::string& members) {
  return ValidJob(NostrEvent(event_with(members), 8).job()).message(42);
}

}  // namespace

TEST_CASE("the hashed text is compact, with the nonce as the last tag") {
  CHECK(hashed_text(R"("tags": [ ["nonce","1","2"], ["t", "{salt}"], [], ["nonce"] ])") ==
        R"([0,")" + kPubkey + R"(",5,1,[["t","{salt}"],[],["nonce","42","8"]],""])");
}

TEST_CASE("only quotes, backslashes and what is below a space are escaped in the hashed text") {
  CHECK(hashed_text(R"("content":"\u0000\u001B\u000a\b\"\\\/\u007f\u00e9\ud83d\ude00")")
            .ends_with("\"\\u0000\\u001b\\n\\b\\\"\\\\/\x7fé😀\"]"));
}

TEST_CASE("whole numbers are hashed as JavaScript writes them, and others are refused") {
  CHECK(hashed_text(R"("created_at":1.7e9,"kind":-0.0)").contains(",1700000000,0,"));
  CHECK(hashed_text(R"("created_at":9007199254740991)").contains(",9007199254740991,"));
  for (const std::string bad : {"1.5", "-1", "9007199254740992", "\"5\"", "null", "true"}) {
    CHECK(refusal<NostrEvent>(event_with("\"created_at\":" + bad), 8U) == Contains("created_at"));
  }
  CHECK(refusal<NostrEvent>(event_with(R"("kind":65536)"), 8U) == Contains("kind"));
  CHECK(refusal<NostrEvent>(event_with(R"("kind":1e999)"), 8U) == Contains("overflow"));
}

TEST_CASE("the mined event has the new id, no signature, and the keys that NIP-01 does not know") {
  const NostrEvent event(event_with(R"("id":"0","sig":"1","seen":["\u009b"])"), 4);
  const Hit hit = least_hit(event.job());
  CHECK(event.json(hit) == R"({"id":")" + hit.digest.hex() + R"(","pubkey":")" + kPubkey +
                               R"(","created_at":5,"kind":1,"tags":[["nonce",")" +
                               std::to_string(hit.salt) +
                               R"(","4"]],"content":"","seen":["\u009b"]})");
}

TEST_CASE("an event is taken up to its limits of nesting and size") {
  const auto nested = [](std::size_t levels) {
    return event_with("\"x\":" + std::string(levels - 1, '[') + std::string(levels - 1, ']'));
  };
  CHECK(refusal<NostrEvent>(nested(kMaxEventNesting), 8U) == "accepted");
  CHECK(refusal<NostrEvent>(nested(kMaxEventNesting + 1), 8U) == Contains("nested deeper"));
  CHECK(refusal<NostrEvent>(std::string(kMaxEventBytes + 1, ' '), 8U) == Contains("limit"));
}
