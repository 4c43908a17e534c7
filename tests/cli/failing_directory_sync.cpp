// Preloaded into the program: fsync(2) on a directory fails with the errno in
// $DIRECTORY_SYNC_ERRNO.
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

extern "C" int fsync(int fd) {
  struct stat status{};
  const char* error = secure_getenv("DIRECTORY_SYNC_ERRNO");
  if (error == nullptr || fstat(fd, &status) != 0 || !S_ISDIR(status.st_mode)) {
    return static_cast<int>(syscall(SYS_fsync, fd));
  }
  errno = std::stoi(error);
  return -1;
}
