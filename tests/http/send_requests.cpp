// For test_http2.py: sends COUNT requests with no retry delay, and prints each one's body and
// trailers, or its error.
#include <iostream>
#include <minsalt/http.hpp>
#include <minsalt/throttle.hpp>
#include <ranges>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  using namespace minsalt;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 6) {
    std::cerr << "usage: send_requests GET|POST URL CA_FILE COUNT LIMIT STALL_SECONDS\n";
    return 2;
  }
  const http::Client client(
      {.stall_timeout = std::chrono::seconds(std::stoi(arguments[5])), .ca_file = arguments[2]});
  Throttle throttle({.limit = std::stoi(arguments[4]), .retry = {.first_delay{}}});
  const auto send = [&](int index) {
    const std::string url = arguments[1] + "/" + std::to_string(index);
    return arguments[0] == "GET" ? client.get(url) : client.post(url, "body", "text/plain");
  };
  for (auto&& response : throttle.map(std::views::iota(0, std::stoi(arguments[3])), send)) {
    try {
      const http::Response result = response.get();
      std::cout << result.body;
      for (const auto& [name, value] : result.trailers) std::cout << ' ' << name << '=' << value;
      std::cout << '\n';
    } catch (const http::Error& error) {
      std::cout << "error: " << error.what() << '\n';
    }
  }
}
