// Saved results of tune(). The library reads a profile only when asked to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "minsalt/job.hpp"
#include "minsalt/run.hpp"

namespace [[gnu::visibility("default")]] minsalt {

inline constexpr std::size_t kMaxProfileBytes = std::size_t{1} << 20;

/// What a grain was measured on. It says nothing about any other setting.
struct ProfileKey {
  std::string processor{};
  std::string hash{};
  std::string backend{};
  unsigned threads = 0;

  /// The setting of a search on this machine with these options.
  static ProfileKey of(Hash hash, const RunOptions& options = {});

  bool operator==(const ProfileKey&) const = default;
};

struct ProfileEntry {
  ProfileKey setting{};
  /// 0 is the automatic grain.
  std::uint64_t grain = 0;

  bool operator==(const ProfileEntry&) const = default;
};

struct Profile {
  /// Machines that share a home folder share a profile, so it may hold several processors.
  std::vector<ProfileEntry> entries{};

  /// The value for RunOptions::grain: that of the entry for ProfileKey::of(hash, options), or 0.
  std::uint64_t grain_for(Hash hash, const RunOptions& options = {}) const;
};

/// This machine's processor model.
const std::string& processor_name();

/// minsalt/profile.json under $XDG_CONFIG_HOME or ~/.config; nothing if neither is known.
std::optional<std::filesystem::path> default_profile_path();

/// Throws std::invalid_argument for bytes that are not a profile of this version.
Profile parse_profile(std::string_view bytes);

/// An empty profile if there is no such file. Throws as parse_profile() does, or std::system_error.
Profile load_profile(const std::filesystem::path& path);

/// Atomically puts `entry` in the place of any with its setting, and makes the file and its folder
/// if need be. Throws as load_profile() does, and then leaves the file as it is.
void save_to_profile(const std::filesystem::path& path, const ProfileEntry& entry);

}  // namespace minsalt
