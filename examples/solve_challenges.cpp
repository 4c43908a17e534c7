// Both halves of minsalt in one pipeline: fetches proof-of-work challenges through a throttle,
// solves them in the compute arena, and posts the answers. Try it with challenge_server.py.
//
// GET URL/N gives a text. The answer, POSTed to the same URL, is a number such that the SHA-256 of
// the text and the number starts with 20 zero bits.
#include <iostream>
#include <minsalt/http.hpp>
#include <minsalt/search.hpp>
#include <minsalt/throttle.hpp>
#include <ranges>
#include <string>

namespace {

std::string get_body(minsalt::http::Response response) {
  if (!response.ok()) throw std::runtime_error("HTTP status " + std::to_string(response.status));
  return std::move(response.body);
}

std::string solve(const std::string& challenge) {
  const auto result =
      minsalt::search({.message = minsalt::make_template(challenge), .zero_bits = 20},
                      {.stop = minsalt::current_stop_token()});
  if (result.hits.empty()) throw minsalt::Cancelled();
  return std::to_string(result.hits.front().salt);
}

/// Reports each challenge that fails, and returns how many did.
int solve_all(const std::string& server, int count) {
  const minsalt::http::Client client;
  minsalt::Throttle network;       // Finds what the server can take.
  minsalt::Throttle solver(1);     // One search already uses every core.
  minsalt::Throttle pipeline(64);  // Fetches no further ahead of the solver than this.
  const auto solve_one = [&](int number) -> minsalt::Task<> {
    const std::string url = server + "/" + std::to_string(number);
    const std::string challenge = get_body(co_await network.submit(client.get(url)));
    const std::string answer = co_await solver.submit([&] { return solve(challenge); });
    // The same answer twice does no harm, so this POST may be retried after a 500.
    get_body(co_await network.submit(client.send({.url = url,
                                                  .method = minsalt::http::Method::post,
                                                  .headers = {{"Content-Type", "text/plain"}},
                                                  .body = answer,
                                                  .idempotent = true})));
  };
  int failed_count = 0;
  for (int number = 0; auto&& result : pipeline.map(std::views::iota(0, count), solve_one)) {
    try {
      result.get();
    } catch (const std::exception& error) {
      std::cerr << "challenge " << number << " failed: " << error.what() << '\n';
      ++failed_count;
    }
    ++number;
  }
  std::cout << count - failed_count << " of " << count << " challenges solved\n";
  return failed_count;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: solve_challenges URL COUNT");
  return solve_all(argv[1], std::stoi(argv[2])) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
