#include "gpu/device_selection.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <stdexcept>

#include "exit_guard.hpp"
#include "gpu/device_registry.hpp"
#include "minsalt/devices.hpp"
#include "minsalt/parse.hpp"

namespace minsalt::detail {
namespace {

std::vector<std::string> take_share(const std::vector<std::string>& ids, DeviceShare share) {
  return ids | std::views::drop(share.index) | std::views::stride(share.count) |
         std::ranges::to<std::vector>();
}

std::vector<std::string> require_gpu_ids() {
  std::vector<std::string> ids = list_gpu_ids({});
  if (!ids.empty() || is_process_exiting()) return ids;
  std::string message = "cannot use --device gpu: no GPU was found";
  for (const std::string& error : list_driver_errors()) message += "; " + error;
  for (const DeviceInfo& device : list_devices()) message += "; " + device.id + " is not a GPU";
  throw std::invalid_argument(message);
}

void require_device(const std::string& id) {
  if (!id.contains(':')) {
    throw_invalid_value("--device", id, "expected cpu, gpu, cuda:N or opencl:N, or auto by itself");
  }
  try {
    check_device_id(id);
  } catch (const DeviceError& error) {
    if (is_process_exiting()) return;
    throw std::invalid_argument(std::string("cannot use --device ") + error.what());
  }
}

}  // namespace

DeviceSelection select_devices(const RunOptions& options, DeviceShare share) {
  std::string text;
  for (const unsigned char c : options.devices) {
    if (c != ' ') text += static_cast<char>(std::tolower(c));
  }
  const bool is_cpu_specific = options.strategy != Strategy::batched || !options.backend.empty();
  if (text == "cpu" || text == "auto") {
    return {.is_automatic = text == "auto" && !is_cpu_specific,
            .share = share,
            .deadline = options.deadline};
  }
  if (text.empty()) throw_invalid_value("--device", text, "the value is empty");

  DeviceSelection selection{.uses_cpu = false, .share = share};
  std::vector<std::string> ids;
  for (const auto part : std::views::split(text, ',')) {
    const std::string name(std::from_range, part);
    if (name == "cpu") {
      selection.uses_cpu = true;
    } else if (name == "gpu") {
      ids.append_range(require_gpu_ids());
    } else {
      require_device(ids.emplace_back(name));
    }
  }
  if (options.strategy != Strategy::batched) {
    throw std::invalid_argument("--device " + quote(text) +
                                " requires --strategy batched; the baselines run on cpu only");
  }
  if (!selection.uses_cpu && is_cpu_specific) {
    throw std::invalid_argument("--backend requires cpu in --device " + quote(text));
  }
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  selection.device_ids = take_share(ids, share);
  return selection;
}

std::vector<std::string> list_gpu_ids(DeviceShare share) {
  std::vector<std::string> ids;
  for (const DeviceInfo& device : list_devices()) {
    if (device.is_gpu) ids.push_back(device.id);
  }
  return take_share(ids, share);
}

}  // namespace minsalt::detail
