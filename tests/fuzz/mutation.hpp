// A seeded mutation fuzzer. With MINSALT_LIBFUZZER, libFuzzer chooses the inputs.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/libfuzzer.hpp"
#include "kernels/random_job.hpp"

namespace minsalt::test {

inline void mutate(RandomGenerator& random, std::string& text, std::string_view donor) {
  using namespace std::string_view_literals;
  // What means something to one of the parsers.
  static constexpr std::array kTokens{"{salt}"sv,
                                      "{"sv,
                                      "}"sv,
                                      "["sv,
                                      "\""sv,
                                      "\\"sv,
                                      R"(\ud800)"sv,
                                      ","sv,
                                      ";"sv,
                                      ":"sv,
                                      "="sv,
                                      "\n"sv,
                                      "\r"sv,
                                      "\t"sv,
                                      " "sv,
                                      "\0"sv,
                                      "\xEF\xBB\xBF"sv,
                                      "\xC3"sv,
                                      "\x1b"sv,
                                      "0"sv,
                                      "0x"sv,
                                      "f"sv,
                                      "-"sv,
                                      ".0"sv,
                                      "e+999"sv,
                                      "4294967296"sv,
                                      "18446744073709551615"sv,
                                      "18446744073709551616"sv,
                                      "null"sv,
                                      "true"sv,
                                      "gpgsig "sv};
  const std::size_t at = random.below(text.size() + 1);
  const std::size_t length = random.below(random.one_in(8) ? text.size() + 1 : 3);
  switch (random.below(5)) {
    case 0:
      text.replace(at, length, random.bytes(1));
      break;
    case 1:
      text.erase(at, length);
      break;
    case 2:
      text.insert(at, text.substr(at, length));
      break;
    case 3:
      text.replace(at, length, donor.substr(random.below(donor.size() + 1), random.below(40)));
      break;
    default:
      text.replace(at, length, kTokens[random.below(kTokens.size())]);
  }
}

/// An error may go to a terminal as it is.
inline bool is_one_plain_line(std::string_view text) {
  return !text.empty() && std::ranges::none_of(text, [](unsigned char c) { return c < ' '; });
}

/// Gives mutants of the samples to `parse`, which may refuse them with std::invalid_argument and
/// one line, and what it makes of the others to `check`, which may not throw at all.
template <class Parse, class Check>
void fuzz(std::uint64_t cases, const std::vector<std::string>& samples, Parse parse, Check check) {
  const auto run_case = [&](const std::string& text) {
    INFO("input in hex: ", to_hex(text));
    // With no terminator and no spare capacity, AddressSanitizer sees a read past the end.
    const std::vector<char> exact(text.begin(), text.end());
    std::optional<std::invoke_result_t<Parse, std::string_view>> parsed;
    try {
      parsed.emplace(parse(std::string_view(exact)));
    } catch (const std::invalid_argument& error) {
      INFO(std::string(error.what()));
      REQUIRE(is_one_plain_line(error.what()));
      return false;
    }
    check(text, *parsed);
    return true;
  };
#ifdef MINSALT_LIBFUZZER
  run_libfuzzer(samples, run_case);
#endif
  const std::uint64_t total = rounds(cases);
  std::uint64_t accepted_count = 0;
  for (std::uint64_t seed = 0; seed < total; ++seed) {
    RandomGenerator random(seed);
    std::string text = samples[random.below(samples.size())];
    do {
      mutate(random, text, samples[random.below(samples.size())]);
    } while (random.one_in(2));
    if (run_case(text)) ++accepted_count;
  }
  // Mutants that are all refused, or all accepted, would show little.
  CHECK(accepted_count > total / 100);
  CHECK(accepted_count < total);
}

}  // namespace minsalt::test
