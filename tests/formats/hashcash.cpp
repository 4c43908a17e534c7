#include "minsalt/hashcash.hpp"

#include "formats/outcomes.hpp"

TEST_CASE("a stamp of any length has its counter at the end of the last block") {
  for (std::size_t length = 1; length <= kMaxStampFieldBytes; ++length) {
    CHECK(last_block_bytes(HashcashStamp({.resource = std::string(length, 'r')}).job()) == 55);
  }
}

TEST_CASE("the chosen date and random field give the same job again") {
  const HashcashStamp first({.resource = "r"});
  const HashcashStamp again({.resource = "r", .date = first.date(), .rand = first.rand()});
  CHECK(again.stamp({.salt = 7}) == first.stamp({.salt = 7}));
  CHECK(HashcashStamp({.resource = "r"}).rand() != first.rand());
}

TEST_CASE("only a real date in one of the three forms is taken") {
  for (const char* date : {"280229", "2712312359", "270101000059"}) {
    CHECK(refusal<HashcashStamp>(HashcashOptions{.resource = "r", .date = date}) == "accepted");
  }
  for (const char* date : {"", "270229", "271301", "270100", "20270105", "2701012400", "27 1 1",
                           "27-1-5", "270101000060", "27010:"}) {
    CHECK(refusal<HashcashStamp>(HashcashOptions{.resource = "r", .date = date}) ==
          Contains("invalid --date "));
  }
}

TEST_CASE("no field can start another field or another line") {
  using namespace std::string_literals;
  for (const std::string& text : {"a:b"s, "a\nBcc"s, "a\rb"s, "a\tb"s, "a\0b"s, "\x1b[2J"s, "\x7f"s,
                                  "a\xc2\x85"s, "a\xe2\x80\xa8"s, "\xff"s, std::string(257, 'a')}) {
    CHECK(refusal<HashcashStamp>(HashcashOptions{.resource = text}) ==
          Contains("invalid resource "));
    CHECK(refusal<HashcashStamp>(HashcashOptions{.resource = "r", .rand = text}) ==
          Contains("invalid --rand "));
    CHECK(refusal<HashcashStamp>(HashcashOptions{.resource = "r", .extension = text}) ==
          Contains("invalid --extension "));
  }
  CHECK(refusal<HashcashStamp>(HashcashOptions{.resource = R"("é \n'{}"@例.org)"}) == "accepted");
}
