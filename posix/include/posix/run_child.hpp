#pragma once

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <string>
#include <vector>

#include "posix/descriptor.hpp"

namespace minsalt::detail {

struct ChildResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Runs `words[0]` from PATH, with no shell, and waits. Throws std::system_error if it cannot.
inline ChildResult run_child(std::vector<std::string> words, std::string_view input) {
  const auto require = [&](int error) {
    if (error != 0)
      throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
  };
  // Unlike a pipe, a file in memory never fills, so neither side can wait for the other.
  const auto in_memory = [&] {
    return Descriptor(memfd_create("child", MFD_CLOEXEC), "a stream of " + words[0]);
  };
  const std::array streams{in_memory(), in_memory(), in_memory()};
  streams[STDIN_FILENO].write(input);
  lseek(streams[STDIN_FILENO].number(), 0, SEEK_SET);
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  posix_spawn_file_actions_t actions;
  require(posix_spawn_file_actions_init(&actions));
  int error = 0;
  for (int target = 0; const Descriptor& stream : streams) {
    if (error == 0) error = posix_spawn_file_actions_adddup2(&actions, stream.number(), target++);
  }
  pid_t child = 0;
  if (error == 0) error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  require(error);

  int status = 0;
  require(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0 ? errno : 0);
  const auto contents = [&](std::size_t index) {
    return streams[index].read(0, streams[index].size());
  };
  return {status == 0, contents(STDOUT_FILENO), contents(STDERR_FILENO)};
}

}  // namespace minsalt::detail
