// Holds blocking calls to five at a time, and takes their results in the order of the inputs.
#include <chrono>
#include <iostream>
#include <minsalt/throttle.hpp>
#include <ranges>
#include <thread>

int main() {
  const auto call = [](int id) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return id * id;
  };
  minsalt::Throttle throttle(5);
  int sum = 0;
  for (auto&& result : throttle.map(std::views::iota(0, 20), call)) sum += result.get();
  std::cout << sum << '\n';
}
