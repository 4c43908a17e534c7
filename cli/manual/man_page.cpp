#include "manual/man_page.hpp"

#include <array>
#include <utility>

namespace minsalt::cli {
namespace {

using Entry = std::pair<std::string_view, std::string_view>;

// Each description with its command line.
constexpr auto kExamples = std::to_array<Entry>({
    {"Find the least salt whose MD5 starts with five zeros",
     "minsalt search 'abc{salt}' --hash md5 --prefix 00000"},
    {"Check that salt", "minsalt verify 'abc{salt}' --hash md5 --prefix 00000 --salt 3231929"},
    {"Search for at most five minutes; the same command resumes",
     "minsalt search 'hello{salt}' --zero-bits 24 --timeout 5m --checkpoint saved"},
    {"Find the lowest digest among a million salts",
     "minsalt search 'hello{salt}' --best --to 999999"},
    {"Mint a hashcash stamp", "minsalt hashcash alice@example.com --bits 20"},
    {"Search one job for each row of a CSV file, and keep its customer column",
     "minsalt batch jobs.csv --pass-through customer --output results.jsonl"},
    {"Download a list of URLs, at most eight at a time",
     "minsalt fetch urls.txt --limit 8 --max-bytes 1M --output-dir pages"},
});

constexpr auto kFiles = std::to_array<Entry>({
    {"$XDG_CONFIG_HOME/minsalt/profile.json",
     "The grains that tune measured, which later searches use"},
    {"FILE.JOB.checkpoint",
     "The position of a long row of batch --output FILE, until its result is stored"},
    {"DIR/.minsalt-fetch.jsonl", "The journal of fetch --output-dir DIR"},
});

constexpr auto kEnvironment = std::to_array<Entry>({
    {"XDG_CONFIG_HOME, HOME", "Locate the profile; XDG_CONFIG_HOME is $HOME/.config by default"},
    {"PATH", "Locates git for the git command, and gnuplot for tune --svg"},
    {"CUDA_VISIBLE_DEVICES, OCL_ICD_VENDORS",
     "Read by the CUDA driver and the OpenCL loader to select devices"},
    {"http_proxy, https_proxy, no_proxy", "Read by libcurl to select a proxy for fetch"},
});

// \& keeps a leading dot or quote from being a request.
std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '\\') {
      escaped += "\\e";
    } else if (c == '\'') {
      escaped += "\\(aq";
    } else {
      if (c == '-') escaped += '\\';
      escaped += c;
    }
  }
  return escaped;
}

std::string entry(std::string_view term, const Option& option) {
  return ".TP\n\\fB" + roff(term) + "\\fR \\fI" + roff(option.value) + "\\fR\n" +
         roff(option.help) + (option.required ? " (required)\n" : "\n");
}

std::string format_section(std::string_view title, std::span<const Entry> entries) {
  std::string text = ".SH " + std::string(title) + '\n';
  for (const auto& [term, meaning] : entries)
    text += ".TP\n" + roff(term) + '\n' + roff(meaning) + ".\n";
  return text;
}

}  // namespace

std::string man_page(std::span<const Command> commands) {
  std::string page = R"(.TH MINSALT 1 "" "minsalt )" MINSALT_VERSION R"("
.SH NAME
minsalt \- find the least salt whose hash meets a condition
.SH SYNOPSIS
.B minsalt
.I command
.RI [ operand "] [" options ]
.br
.B minsalt help
.RI [ command ]
.SH DESCRIPTION
A salt is a number that is written into a message, and the message is then hashed.
The answer is the same at any thread count.
Results go to standard output, and progress to standard error.
The full manual is installed in share/doc/minsalt.
.PP
A DURATION is a number of seconds, or has the units ms, s, m, h and d, as in 250ms or 1h30m.
A SIZE is a number of bytes, or has a unit: K, M, G and T are powers of 1024, and kB to TB of 1000.
An N is decimal, or hex after 0x.
.SH COMMANDS
)";
  for (const Command& command : commands) {
    page += ".SS " + roff(command.name) + '\n' + roff(command.summary) + ".\n";
    if (command.operand) page += entry(command.operand->name, *command.operand);
    for (const OptionGroup& group : command.groups) {
      for (const Option& option : group.options)
        page += entry(format_spellings(option, ", "), option);
    }
  }
  page += format_section("EXIT STATUS", kExitCodes) + format_section("ENVIRONMENT", kEnvironment) +
          format_section("FILES", kFiles) + ".SH EXAMPLES\n";
  for (const auto& [description, command_line] : kExamples) {
    page += ".TP\n" + roff(description) + ":\n.nf\n" + roff(command_line) + "\n.fi\n";
  }
  return page;
}

}  // namespace minsalt::cli
