#include <nlohmann/json.hpp>

#include "commands/commands.hpp"
#include "minsalt/backends.hpp"
#include "minsalt/detail/text_encoding.hpp"
#include "minsalt/devices.hpp"
#include "minsalt/run.hpp"
#include "terminal.hpp"
#include "user_profile.hpp"

namespace minsalt::cli {
namespace {

bool for_this_processor(const ProfileEntry& entry) {
  return entry.setting.processor == processor_name();
}

std::string info_json(const std::string& profile_path, const Profile& profile) {
  using Json = nlohmann::ordered_json;
  Json object{{"version", MINSALT_VERSION},    {"cores", usable_cores()},  {"backends", backends()},
              {"processor", processor_name()}, {"devices", Json::array()}, {"profile", nullptr}};
  for (const DeviceInfo& device : list_devices()) {
    object["devices"].push_back({{"id", device.id}, {"name", device.name}, {"gpu", device.is_gpu}});
  }
  if (!profile.entries.empty()) object["profile"]["path"] = profile_path;
  for (const ProfileEntry& entry : profile.entries) {
    object["profile"]["entries"].push_back({{"processor", entry.setting.processor},
                                            {"hash", entry.setting.hash},
                                            {"backend", entry.setting.backend},
                                            {"threads", entry.setting.threads},
                                            {"grain", std::to_string(entry.grain)},
                                            {"applied", for_this_processor(entry)}});
  }
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string info_text(const std::string& profile_path, const Profile& profile) {
  std::string text =
      "version   " MINSALT_VERSION "\ncores     " + std::to_string(usable_cores()) + "\nbackends ";
  for (const std::string_view backend : backends()) text.append(" ").append(backend);
  text += "\nprocessor " + detail::escape_unprintable(processor_name());
  for (const DeviceInfo& device : list_devices()) {
    text += "\ndevice    " + device.id + ' ' + detail::escape_unprintable(device.name) +
            (device.is_gpu ? "" : " (not a GPU: used only when named)");
  }
  for (const std::string& error : list_driver_errors())
    text += "\nno device " + detail::escape_unprintable(error);
  text += "\nprofile   " + (profile.entries.empty() ? "none; `minsalt tune` makes one"
                                                    : detail::escape_unprintable(profile_path));
  for (const ProfileEntry& entry : profile.entries) {
    const ProfileKey& setting = entry.setting;
    text += "\n          ";
    text += detail::escape_unprintable(
        setting.hash + ", " + setting.backend + ", " + std::to_string(setting.threads) +
        " threads: grain " + (entry.grain == 0 ? "automatic" : std::to_string(entry.grain)));
    if (!for_this_processor(entry)) {
      text += " (not applied: from another processor, " +
              detail::escape_unprintable(setting.processor) + ')';
    }
  }
  return text + '\n';
}

int info(const OptionValues& arguments) {
  const auto describe = arguments.has(kJson.name) ? info_json : info_text;
  write_result(describe(default_profile_path().value_or(""), user_profile(arguments)));
  return kSuccess;
}

}  // namespace

Command info_command() {
  return {
      "info",
      "Show the version, the usable cores, the back ends (best first), the devices and the profile",
      std::nullopt,
      {{"Options", {kJson}}},
      info};
}

}  // namespace minsalt::cli
