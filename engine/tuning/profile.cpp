#include "minsalt/profile.hpp"

#include <fcntl.h>

#include <cerrno>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "minsalt/parse.hpp"
#include "posix/locked_file.hpp"

namespace minsalt {
namespace {

constexpr int kProfileVersion = 1;
constexpr int kDeepestProfile = 8;

Profile read_profile(const detail::Descriptor& file) {
  const std::string bytes = file.read_all(kMaxProfileBytes);
  try {
    return bytes.empty() ? Profile{} : parse_profile(bytes);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(file.name() + ": " + error.what());
  }
}

// A 64-bit number is written as a string, but a person may type it bare.
std::uint64_t number_in(const nlohmann::ordered_json& entry, const char* key, std::uint64_t most) {
  const nlohmann::ordered_json& value = entry.at(key);
  return parse_number(key, value.is_string() ? value.get<std::string>() : value.dump(), 0, most);
}

// The XDG specification has a relative path ignored.
std::optional<std::filesystem::path> folder_in(const char* variable) {
  const char* value = secure_getenv(variable);
  if (value == nullptr || *value != '/') return std::nullopt;
  return value;
}

}  // namespace

std::optional<std::filesystem::path> default_profile_path() {
  if (const auto config = folder_in("XDG_CONFIG_HOME")) return *config / "minsalt/profile.json";
  if (const auto home = folder_in("HOME")) return *home / ".config/minsalt/profile.json";
  return std::nullopt;
}

Profile parse_profile(std::string_view bytes) {
  using Tree = nlohmann::ordered_json;
  const auto limit_depth = [](int depth, Tree::parse_event_t, Tree&) {
    if (depth > kDeepestProfile) throw std::invalid_argument("corrupt: nested too deeply");
    return true;
  };
  try {
    const Tree tree = Tree::parse(bytes, limit_depth);
    if (tree.at("version") != kProfileVersion) {
      throw std::invalid_argument("unsupported format version " + quote(tree.at("version").dump()) +
                                  "; this minsalt reads version " +
                                  std::to_string(kProfileVersion));
    }
    Profile profile;
    for (const Tree& entry : tree.at("entries")) {
      profile.entries.push_back({{entry.at("processor"), entry.at("hash"), entry.at("backend"),
                                  static_cast<unsigned>(number_in(entry, "threads", kMaxThreads))},
                                 number_in(entry, "grain", UINT64_MAX)});
    }
    return profile;
  } catch (const Tree::exception& error) {
    const std::string_view cause = error.what();
    throw std::invalid_argument("corrupt: " + std::string(cause.substr(cause.find(' ') + 1, 160)));
  }
}

Profile load_profile(const std::filesystem::path& path) {
  const std::string name = "profile " + path.string();
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0 && (errno == ENOENT || errno == ENOTDIR)) return {};
  return read_profile({file, name});
}

void save_to_profile(const std::filesystem::path& path, const ProfileEntry& entry) {
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
  detail::LockedFile file(path, "profile");
  Profile profile = read_profile(*file);
  std::erase_if(profile.entries, [&](const auto& old) { return old.setting == entry.setting; });
  profile.entries.push_back(entry);

  nlohmann::ordered_json tree{{"version", kProfileVersion}};
  for (const auto& [setting, grain] : profile.entries) {
    tree["entries"].push_back({{"processor", setting.processor},
                               {"hash", setting.hash},
                               {"backend", setting.backend},
                               {"threads", setting.threads},
                               {"grain", std::to_string(grain)}});
  }
  file.replace(tree.dump(2) + '\n');
}

}  // namespace minsalt
