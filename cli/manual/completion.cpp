#include "manual/completion.hpp"

namespace minsalt::cli {

std::string bash_completion(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names.append(command.name).append(" ");
    cases.append("    ").append(command.name).append(") words='--help");
    for (const OptionGroup& group : command.groups) {
      for (const Option& option : group.options) cases += ' ' + format_spellings(option, " ");
    }
    cases += "' ;;\n";
  }
  return R"(_minsalt() {
  local typed=${COMP_WORDS[COMP_CWORD]} words=
  [[ $typed == -* ]] && case ${COMP_WORDS[1]} in
)" + cases +
         R"(  esac
  [[ $COMP_CWORD == 1 || ${COMP_WORDS[1]} == help ]] && words=')" +
         names + R"sh(help --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}
complete -o default -F _minsalt minsalt minsalt-mpi
)sh";
}

}  // namespace minsalt::cli
