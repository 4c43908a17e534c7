// minsalt-mpi. It is a program of its own, so that minsalt never pays for loading MPI.
#include <algorithm>
#include <exception>
#include <vector>

#include "commands/commands.hpp"
#include "minsalt/formats.hpp"
#include "minsalt/mpi.hpp"
#include "mpi/order.hpp"
#include "program.hpp"
#include "run_search.hpp"
#include "terminal.hpp"

namespace minsalt::cli {
namespace {

// The order goes out only when rank 0 has reached the search. So help and every mistake in the
// command line are printed once, and the others start from arguments that are known to be good.
int lead(std::vector<Command> commands, int argc, const char* const* argv) {
  Order order;
  bool ordered = false;
  for (Command& command : commands) {
    command.run = [&order, name = command.name, run = command.run](OptionValues arguments) {
      order = {std::string(name), arguments};
      arguments.file_reader = [&order](const std::string& path, std::size_t max_bytes) {
        return order.files[path] = read_file_or_standard_input(path, max_bytes);
      };
      return run(arguments);
    };
  }
  set_launcher([&](const PreparedJob& prepared, const RunSettings& settings) {
    for (const auto& [name, value] : prepared.generated_values) order.arguments.append(name, value);
    broadcast(order);
    ordered = true;
    return mpi::search(MPI_COMM_WORLD, prepared.job, settings.run, settings.checkpoint);
  });
  const int code = run_program(commands, argc, argv);
  if (!ordered) broadcast({});
  return code;
}

// The launcher exits with the first code that is not 0, so these ranks leave that to rank 0.
int follow(const std::vector<Command>& commands, int rank) {
  try {
    Order order = broadcast({});
    const auto command = std::ranges::find(commands, order.command, &Command::name);
    if (command == commands.end()) return kSuccess;
    order.arguments.append("quiet", "true");
    order.arguments.file_reader = [&](const std::string& path, std::size_t) {
      return order.files.at(path);
    };
    order.arguments.has_standard_input = true;
    set_launcher([](const PreparedJob& prepared, const RunSettings& settings) {
      return mpi::search(MPI_COMM_WORLD, prepared.job, settings.run);
    });
    return command->run(order.arguments);
  } catch (const std::exception& error) {
    write_message("rank " + std::to_string(rank) + ": " + error.what());
    return MPI_Abort(MPI_COMM_WORLD, kBadInput);
  }
}

}  // namespace
}  // namespace minsalt::cli

int main(int argc, char** argv) {
  using namespace minsalt::cli;
  int support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &support);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<Command> commands;
  for (const minsalt::Format& format : minsalt::get_formats()) {
    if (!format.uses_working_directory) commands.push_back(make_format_command(format));
  }
  const int code = rank == 0 ? lead(commands, argc, argv) : follow(commands, rank);
  MPI_Finalize();
  exit_program(code);
}
