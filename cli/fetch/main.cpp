#include <array>

#include "fetch/fetch_command.hpp"
#include "fetch/run.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  std::array commands{minsalt::cli::fetch_command()};
  commands.front().run = minsalt::cli::run_fetch;
  return minsalt::cli::run_program(commands, argc, argv);
}
