#include "commands/commands.hpp"
#include "program.hpp"

int main(int argc, char** argv) {
  minsalt::cli::exit_program(run_program(minsalt::cli::all_commands(), argc, argv));
}
