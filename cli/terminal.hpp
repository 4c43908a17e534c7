// Results go to stdout; everything else goes to stderr.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace minsalt::cli {

/// Writes `text` to stdout as it is, at once, and returns the number of bytes written. Throws
/// std::system_error if the write fails. After a signal that an Interrupt has handled, a failed or
/// blocked stdout discards the text instead, so that the program can save its state and exit.
std::size_t write_result(std::string_view text);

/// Writes "minsalt: TEXT" as one line to stderr, in place of any status line.
void write_message(std::string_view text);

/// Whether stderr is a terminal, where a status line can be redrawn.
bool can_show_status();

/// Redraws the status line, without the last comma-separated items if they exceed the terminal's
/// width. An empty text removes it.
void show_status(std::string_view text);

}  // namespace minsalt::cli
