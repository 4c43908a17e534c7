#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace minsalt::test {

/// Runs the subset of PTX that the generator prints, one thread after another.
class PtxInterpreter {
 public:
  /// Returns the host pointer for `size` bytes of global memory at `address`, or throws.
  using AddressResolver = std::function<std::byte*(std::uint64_t address, std::size_t size)>;

  /// Throws std::runtime_error for a statement outside the subset.
  explicit PtxInterpreter(std::string_view source);

  /// `parameters` is as for cuLaunchKernel. Throws std::runtime_error for an invalid access.
  void run_grid(unsigned block_count, unsigned block_size, void* const* parameters,
                const AddressResolver& resolve) const;

 private:
  enum class Opcode;

  /// Registers, literals, labels and parameter names all have a slot in one array of values.
  using Slot = std::size_t;

  struct Instruction {
    Opcode opcode{};
    /// The instruction runs if its guard's value equals `guard_value`.
    Slot guard = 0;
    bool guard_value = false;
    std::vector<Slot> operands;
  };

  Slot find_slot(const std::string& token);
  void parse_parameters(std::string_view signature);
  void parse_statement(std::string_view line);
  void run_thread(std::span<std::uint64_t> values, std::span<const std::byte> parameters,
                  const AddressResolver& resolve) const;

  std::map<std::string, Slot> slots_;
  std::vector<std::uint64_t> initial_values_;
  std::vector<std::size_t> parameter_sizes_;
  std::vector<Instruction> instructions_;
};

}  // namespace minsalt::test
