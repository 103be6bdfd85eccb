#include "driver_shim/hosting/preload/paths.h"

#include <sys/sysmacros.h>

#include <cstdio>

#include "driver_shim/hosting/preload/system.h"

namespace hcasim::hosting::preload {
namespace {

constexpr std::string_view class_folder = "/sys/class/";
constexpr std::string_view device_folder = "/dev/infiniband";

std::string_view read_attribute(std::string_view device, const char* name, std::span<char> buffer) {
  std::array<char, 256> path;
  std::snprintf(path.data(), path.size(), "/sys/class/infiniband_verbs/%.*s/%s",
                static_cast<int>(device.size()), device.data(), name);
  return read_file(Redirected{path.data()}.path(), buffer);
}

}  // namespace

Redirected::Redirected(const char* path) : path_{path} {
  if (path == nullptr || !is_hosted()) return;
  std::string_view rest = path;
  if (rest.starts_with(class_folder)) {
    rest.remove_prefix(class_folder.size());
    if (rest.starts_with("infiniband") || rest.starts_with("misc/rdma_cm"))
      move_to("", rest.data());
  } else if (rest.starts_with(device_folder)) {
    rest.remove_prefix(device_folder.size());
    if (rest.empty() || rest == "/") {
      move_to("infiniband_verbs", "");
    } else if (rest.starts_with('/')) {
      device_ = rest.substr(1);
      if (device_ == connection_manager_device) {
        move_to("misc/", device_.data(), "/abi_version");
      } else {
        move_to("infiniband_verbs/", device_.data(), "/dev");
      }
    }
  } else if (rest.ends_with("/run/ibacm.port")) {
    move_to("", "ibacm.port");  // The host's address service knows nothing of these cards.
  }
}

void Redirected::move_to(const char* folder, const char* name, const char* attribute) {
  const int length =
      std::snprintf(moved_.data(), moved_.size(), "%s/%s/class/%s%s%s", run_folder().data(),
                    protocol::sysfs_name, folder, name, attribute);
  path_ = length < static_cast<int>(moved_.size()) ? moved_.data() : "";
}

dev_t device_number(std::string_view device) {
  // rdma_cm is a miscellaneous device, with whichever minor number was free.
  unsigned major_number = 10;
  unsigned minor_number = 58;
  std::array<char, 32> text;
  if (!read_attribute(device, "dev", text).empty()) {
    std::sscanf(text.data(), "%u:%u", &major_number, &minor_number);
  }
  return makedev(major_number, minor_number);
}

}  // namespace hcasim::hosting::preload
