// Run by the build: writes the man page and the completion script to the two files named.
#include <fstream>

#include "commands/commands.hpp"
#include "manual/completion.hpp"
#include "manual/man_page.hpp"

int main(int argc, char** argv) {
  using namespace minsalt::cli;
  const auto commands = all_commands();
  const auto write = [](const char* path, const std::string& text) {
    return static_cast<bool>(std::ofstream(path) << text << std::flush);
  };
  return argc == 3 && write(argv[1], man_page(commands)) &&
                 write(argv[2], bash_completion(commands))
             ? 0
             : 1;
}
