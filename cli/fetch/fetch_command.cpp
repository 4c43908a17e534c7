#include "fetch/fetch_command.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace minsalt::cli {
namespace {

[[noreturn]] int run_fetch_program(const OptionValues& arguments) {
  const Command command = fetch_command();
  std::vector<std::string> words{
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("minsalt-fetch"), "fetch"};
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      for (const std::string& value : arguments.get_all(option.name)) {
        words.push_back("--" + std::string(option.name));
        if (!option.value.empty()) words.back() += '=' + value;
      }
    }
  }
  words.insert(words.end(), {"--", *arguments.get(command.operand->name)});
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
  execv(argv[0], argv.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + words[0]);
}

}  // namespace

Command fetch_command() {
  return {
      .name = "fetch",
      .summary = "Download a list of URLs through a throttle",
      .operand =
          Option{"urls", "FILE",
                 "One URL a line, then optionally a tab and a file name; - for standard input",
                 true},
      .groups =
          {{"Throttle",
            {{"limit", "N|auto|none",
              "Requests in flight (default: auto, which adapts to the server)"},
             {"limit-file", "FILE", "Read the limit from this file, again whenever it changes"},
             {"limit-per-host", "N",
              "Requests in flight to one host (default: at most 64 with --limit auto)"},
             {"rate", "PER_SECOND", "Requests that start in a second (default: no limit)"},
             {"retries", "N", "Further attempts after a transient failure (default: 4)"},
             {"retry-on", "LIST",
              "The failures to retry (default: 408,429,500,502,503,504,connection,stall)"}}},
           {"Requests",
            {{.name = "header",
              .value = "'NAME: VALUE'",
              .help = "Send this header to the first URL's origin; may be repeated",
              .repeatable = true},
             {.name = "header-file",
              .value = "FILE",
              .help = "Read such headers from this file, one a line",
              .repeatable = true},
             {.name = "header-origin",
              .value = "ORIGIN|all",
              .help = "Send the headers to this origin instead; may be repeated",
              .repeatable = true},
             {"stall-timeout", "DURATION",
              "Fail when no byte is transferred for this long (default: 30s)"},
             {"request-timeout", "DURATION", "Fail when one exchange takes this long in total"},
             {"max-bytes", "SIZE", "Refuse a longer body, such as 4096 or 1M (default: 16G)"},
             {"ca-file", "FILE", "Trust these certificates in place of the system's"}}},
           {"Output",
            {{"output-dir", "DIR", "Save the bodies that DIR lacks; without it they are discarded"},
             {"layout", "flat|mirror", "Name files by number, or by host and path (default: flat)"},
             {"refetch", "", "Download again what the output directory already has"},
             {"quiet", "", "Show no progress or summary on stderr"}}}},
      .run = run_fetch_program};
}

}  // namespace minsalt::cli
