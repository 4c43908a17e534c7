// The engine without any hash: the least number whose Collatz sequence takes 300 steps or more.
#include <cstdint>
#include <iostream>
#include <minsalt/find_first.hpp>

int main() {
  const auto takes_long = [](std::uint64_t n) {
    int steps = 0;
    for (; n != 1; ++steps) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    return steps >= 300;
  };
  std::cout << minsalt::find_first({.from = 1}, takes_long).value.value() << '\n';
}
