#include "program.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <format>
#include <mutex>
#include <new>
#include <string>
#include <system_error>
#include <utility>

#include "minsalt/parse.hpp"
#include "option_values.hpp"
#include "terminal.hpp"

namespace minsalt::cli {
namespace {

CLI::Option* add_option(CLI::App& app, const std::string& spellings, const Option& option,
                        OptionValues& arguments) {
  std::string help(option.help);
  if (option.required) help += " (required)";
  if (option.is_flag()) {
    return app.add_flag_callback(spellings, [&] { arguments.add(option, "true"); }, help);
  }
  const auto add_values = [&](const CLI::results_t& values) {
    for (const std::string& value : values) arguments.add(option, value);
    return true;
  };
  return app.add_option(spellings, add_values, help)->type_name(std::string(option.value));
}

void add_command(CLI::App& app, const Command& command, OptionValues& arguments) {
  CLI::App& sub = *app.add_subcommand(std::string(command.name), std::string(command.summary));
  if (command.operand)
    add_option(sub, std::string(command.operand->name), *command.operand, arguments);
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      add_option(sub, format_spellings(option, ","), option, arguments)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
          ->group(std::string(group.title));
    }
  }
}

// CLI11's own message lists them backwards.
void refuse_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(true);
  const auto first =
      std::ranges::find_if(extras, [](const std::string& word) { return word != "--"; });
  if (first == extras.end()) return;
  const auto chosen = app.get_subcommands();
  const std::string command = app.get_name() + (chosen.empty() ? "" : " " + chosen[0]->get_name());
  const char* cause = chosen.empty() ? "unknown command" : "unexpected operand";
  if (first->starts_with('-') && *first != "-") cause = "unknown option";
  throw std::invalid_argument(std::format("{} {}; see `{} --help`", cause, quote(*first), command));
}

int run_command(const Command& command, const OptionValues& arguments) {
  if (command.operand && command.operand->required && !arguments.has(command.operand->name)) {
    throw std::invalid_argument(std::format("missing operand: specify the {}; see `{} {} --help`",
                                            command.operand->name, program_invocation_short_name,
                                            command.name));
  }
  arguments.check_required(command.groups);
  return command.run(arguments);
}

int parse_and_run(std::span<const Command> commands, int argc, const char* const* argv) {
  CLI::App app("Finds the least salt whose hash meets a condition.", program_invocation_short_name);
  app.set_version_flag("--version", "minsalt " MINSALT_VERSION);
  app.require_subcommand(0, 1);
  app.allow_extras();
  OptionValues arguments;
  arguments.file_reader = read_file_or_standard_input;
  arguments.has_standard_input = true;
  for (const Command& command : commands) add_command(app, command, arguments);
  app.footer("`" + app.get_name() + " help COMMAND` lists the options of a command.");
  std::span given_words = std::span(argv, argv + argc).subspan(1);
  const bool is_help = !given_words.empty() && std::string_view(given_words[0]) == "help";
  try {
    auto words = bind_option_values(commands, given_words.subspan(is_help ? 1 : 0));
    if (is_help) {
      if (!words.empty() && !words[0].starts_with('-') &&
          !std::ranges::contains(commands, words[0], &Command::name)) {
        throw std::invalid_argument(
            std::format("unknown command {}; see `{} --help`", quote(words[0]), app.get_name()));
      }
      words.emplace_back("--help");
    }
    std::ranges::reverse(words);  // CLI11 consumes the vector from its end.
    app.parse(words);
    refuse_extras(app);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    write_result(text.str());
    return kSuccess;
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(std::string(command.name))) return run_command(command, arguments);
  }
  throw std::invalid_argument("missing command; see `" + app.get_name() + " --help`");
}

// Our own errors say what failed. Those of new, std::thread and oneTBB do not.
std::string cause_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  const std::string text = error.what();
  const std::string no_thread = std::generic_category().message(EAGAIN);
  const bool bare = text == no_thread || text.starts_with("pthread_create");
  return bare ? "cannot start a thread: " + no_thread : text;
}

// Several threads may fail at once, and the user gets one line.
void report(const std::exception& error) {
  static std::mutex mutex;
  static bool reported = false;
  const std::scoped_lock lock(mutex);
  if (std::exchange(reported, true)) return;
  try {
    write_message(cause_of(error));
  } catch (const std::bad_alloc&) {
    std::fputs("minsalt: out of memory\n", stderr);
  }
}

// oneTBB's workers start each other, and where that fails they throw with nobody to catch it.
[[noreturn]] void report_and_exit() {
  try {
    if (const auto error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::exception& error) {
    report(error);
    std::_Exit(kBadInput);
  }
  std::abort();
}

}  // namespace

int run_program(std::span<const Command> commands, int argc, const char* const* argv) {
  // A closed pipe or a file-size limit is then a failed write, with its cause, and not a kill.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_terminate(report_and_exit);
  try {
    return parse_and_run(commands, argc, argv);
  } catch (const std::exception& error) {
    report(error);
    return kBadInput;
  }
}

void exit_program(int exit_code) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  // The sanitizers look for leaks in their exit handlers.
  std::exit(exit_code);
#else
  std::fflush(nullptr);
  std::_Exit(exit_code);
#endif
}

}  // namespace minsalt::cli
