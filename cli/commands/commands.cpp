#include "commands/commands.hpp"

#include "fetch/fetch_command.hpp"
#include "minsalt/formats.hpp"
#include "run_arguments.hpp"
#include "run_search.hpp"

namespace minsalt::cli {

Command make_format_command(const Format& format) {
  Command command{format.name, format.summary, format.operand, format.groups,
                  [&format](const OptionValues& arguments) {
                    return run_search(arguments, prepare_job(format, arguments));
                  }};
  command.groups.push_back(get_run_option_group());
  return command;
}

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const Format& format : get_formats()) commands.push_back(make_format_command(format));
  commands.insert(commands.begin() + 1, verify_command());
  commands.insert(commands.end(),
                  {batch_command(), tune_command(), fetch_command(), info_command()});
  return commands;
}

}  // namespace minsalt::cli
