// Preloaded into a program, it resolves every host name to 127.0.0.2 and then 127.0.0.1.
#include <dlfcn.h>
#include <netdb.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int getaddrinfo(const char*, const char* service, const addrinfo* hints,
                           addrinfo** result) {
  const auto resolve = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
  const int error = resolve("127.0.0.2", service, hints, result);
  return error != 0 ? error : resolve("127.0.0.1", service, hints, &(*result)->ai_next);
}
