#include "minsalt/git.hpp"

#include <array>
#include <random>
#include <utility>

#include "formats/outcomes.hpp"

namespace {

const std::string kHeaders = "tree " + std::string(40, 'a') +
                             "\nauthor A <a@example.org> 1 +0000"
                             "\ncommitter A <a@example.org> 1 +0000\n";
const std::string kSignature =
    "-----BEGIN SSH SIGNATURE-----\n \n abc\n -----END SSH SIGNATURE-----";

std::string padded(std::string_view object, std::uint64_t salt) {
  return GitCommit(object, "0").object({.salt = salt});
}

// With a # in place of the padding. The salt 1 is one tab after many spaces.
std::string place_of_padding(std::string_view object) {
  std::string text = padded(object, 1);
  const std::size_t end = text.find(std::string(63, ' ') + '\t') + 63;
  const std::size_t start = text.find_last_not_of(' ', end - 1) + 1;
  return text.replace(start, end + 1 - start, "#");
}

}  // namespace

TEST_CASE("the padding of a commit with a short message is a header") {
  for (const char* message : {"\n{salt} \n", "\nno line end", "\nx\n\ny\n\nA: b\r\n", "\n", ""}) {
    CHECK(place_of_padding(kHeaders + message) == kHeaders + "padding#\n" + message);
  }
}

TEST_CASE("the padding of a long message avoids its subject and its trailers") {
  const std::string text = kHeaders + '\n' + std::string(200, 'x');
  const auto cases = std::to_array<std::pair<const char*, const char*>>({
      {"", "\n\n#\n"},
      {": subject\n", ": subject\n\n#\n"},
      {"\n\nbody \r\n\n\n", "\n\nbody \r\n\n#\n"},
      {"\n\nbody \n\nA-b: c\n d\n", "\n\nbody#\n\nA-b: c\n d\n"},
      {"\r\n\r\nbody\r\n\r\nA: b\r\n", "\r\n\r\nbody#\r\n\r\nA: b\r\n"},
      {"\n\nbody\n\nA: b\n\n# Conflicts:\n", "\n\nbody#\n\nA: b\n\n# Conflicts:\n"},
      {"\n\nbody\n\n(cherry picked from commit a)\n",
       "\n\nbody#\n\n(cherry picked from commit a)\n"},
  });
  for (const auto& [ending, expected] : cases) {
    CHECK(place_of_padding(text + ending) == text + expected);
    CHECK(padded(padded(text + ending, 7), 5) == padded(text + ending, 5));
  }
  CHECK(place_of_padding(text + "\n\nA: b\n") ==
        kHeaders + "padding#\n" + text.substr(kHeaders.size()) + "\n\nA: b\n");
}

TEST_CASE("padding at the end of a subject or a trailer is removed") {
  const std::string old_padding = std::string(70, ' ') + '\t';
  for (const std::string& message :
       {std::string("\nSubject"), "\nSubject\n\n" + std::string(200, 'x') + "\n\nA: b"}) {
    const std::string text = kHeaders + message;
    CHECK(padded(text + old_padding + '\n', 5) == padded(text + '\n', 5));
  }
}

TEST_CASE("the padding of a signed commit follows the signature's last text") {
  for (const char* name : {"gpgsig ", "gpgsig-sha256 "}) {
    for (const char* rest : {"\n\ntext\n", "\n \n\ntext\n", "\nother x\n y\n\ntext", "\n"}) {
      std::string start = kHeaders;
      start.append(name).append(kSignature);
      CHECK(place_of_padding(start + rest) == start + '#' + rest);
    }
  }
}

TEST_CASE("a signature in the message or in a merged tag is not the commit's own") {
  for (const char* start : {"\ngpgsig ", "mergetag object 1\n gpgsig "}) {
    std::string object = kHeaders;
    object.append(start).append(kSignature).append("\n\ntext");
    CHECK(place_of_padding(object).contains("\npadding#\n\n"));
  }
}

TEST_CASE("a long message of any length has its salt at the end of the last block") {
  for (std::size_t length = 650; length < 900; ++length) {
    const GitCommit commit(kHeaders + '\n' + std::string(length, 'x') + '\n', "0");
    // Where the size gains a digit, at 1000, one length of the whole does not exist.
    CHECK(55 - last_block_bytes(commit.job()) <= 1);
  }
}

TEST_CASE("damaged objects are refused, or padded so that a second padding replaces the first") {
  const std::string whole = kHeaders + "gpgsig " + kSignature + "\n\ntext\n";
  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < 1000; ++i) {
    std::string object = whole.substr(0, random() % (whole.size() + 40));
    for (int edit = 0; edit < 3 && !object.empty(); ++edit) {
      object.replace(random() % object.size(), random() % 9, random() % 3,
                     std::string_view("\n \t{\0", 5)[random() % 5]);
    }
    if (refusal<GitCommit>(object, "0") == Contains("commit: ")) continue;
    ++accepted;
    const std::string once = padded(object, random());
    CHECK(padded(once, 5) == padded(object, 5));
  }
  CHECK(accepted > 100);
  CHECK(accepted < 900);
}

TEST_CASE("a commit near the size limit can be padded twice, and a longer one is refused") {
  std::string object = kHeaders + '\n';
  object.resize(kMaxCommitBytes - 2, 'x');
  CHECK(refusal<GitCommit>(padded(object, 0), "0") == "accepted");
  CHECK(refusal<GitCommit>(object + "xxx", "0") == Contains("limit"));
}

TEST_CASE("the tree's id tells the hash, and so how long a prefix may be") {
  const std::string prefix(41, 'a');
  CHECK(refusal<GitCommit>(kHeaders, prefix) == Contains("1 to 40 hex digits, not 41"));
  CHECK(GitCommit("tree " + std::string(64, 'a') + '\n', prefix).job().hash == Hash::sha256);
  CHECK(refusal<GitCommit>("tree " + prefix + '\n', "0") == Contains("first line"));
}
