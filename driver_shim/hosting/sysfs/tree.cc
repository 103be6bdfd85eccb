#include "driver_shim/hosting/sysfs/tree.h"

#include <fmt/format.h>
#include <rdma/ib_user_verbs.h>

#include <fstream>

#include "driver_shim/hosting/sysfs/text.h"

namespace hcasim::hosting::sysfs {
namespace {

namespace fs = std::filesystem;

constexpr unsigned uverbs_major = 231;
constexpr unsigned first_uverbs_minor = 192;
constexpr unsigned rdma_cm_abi_version = 4;

fs::path device_folder(const HostedNode& node) { return fs::path{"infiniband"} / node.device_name; }

fs::path port_folder(const HostedNode& node, std::uint8_t port) {
  return device_folder(node) / "ports" / std::to_string(port);
}

bool is_infiniband(const HostedNode& node) {
  return node.driver->attributes().transport == verbs::Transport::infiniband;
}

void write_line(const fs::path& path, const std::string& text) {
  std::ofstream file{path};
  if (!file.is_open()) {
    fs::create_directories(path.parent_path());
    file.open(path);
  }
  file << text << '\n';
  file.close();
  if (!file) throw fs::filesystem_error{"cannot write", path, {errno, std::generic_category()}};
}

}  // namespace

Tree::Tree(const fs::path& root) : classes_{root / "class"} {
  put("infiniband_verbs/abi_version", std::to_string(IB_USER_VERBS_ABI_VERSION));
  put("misc/rdma_cm/abi_version", std::to_string(rdma_cm_abi_version));
}

std::string Tree::add(const HostedNode& node, const uverbs::Family& family) {
  std::string name = fmt::format("uverbs{}", nodes_.size());
  const fs::path folder = fs::path{"infiniband_verbs"} / name;
  put(folder / "ibdev", node.device_name);
  put(folder / "dev", fmt::format("{}:{}", uverbs_major, first_uverbs_minor + nodes_.size()));
  put(folder / "abi_version", std::to_string(family.abi_version));
  add_identity(node, family);
  fs::create_directory_symlink("../.." / device_folder(node) / "device",
                               classes_ / folder / "device");
  for (std::uint8_t port = verbs::first_port; port <= node.driver->attributes().ports; ++port) {
    add_tables(node, port);
    refresh_port(node, port);
  }
  nodes_.push_back(node);
  return name;
}

void Tree::add_identity(const HostedNode& node, const uverbs::Family& family) {
  const verbs::DeviceAttributes& device = node.driver->attributes();
  const fs::path folder = device_folder(node);
  put(folder / "node_type", is_infiniband(node) ? "1: CA" : "4: RNIC");
  put(folder / "node_guid", guid_text(device.node_guid));
  put(folder / "sys_image_guid", guid_text(device.system_image_guid));
  put(folder / "node_desc", "hcasim " + node.device_name);
  put(folder / "fw_ver", firmware_text(device.firmware_version));
  if (is_infiniband(node)) {
    put(folder / "hca_type", fmt::format("MT{}", device.vendor_part_id));
    put(folder / "hw_rev", fmt::format("{:x}", device.hardware_version));
    put(folder / "board_id", device.board_id);
  }
  put(folder / "device/vendor", fmt::format("{:#06x}", family.pci_vendor));
  put(folder / "device/device", fmt::format("{:#06x}", device.vendor_part_id));
  put(folder / "device/numa_node", "-1");
  put(folder / "device/modalias",
      modalias(family.pci_vendor, device.vendor_part_id, family.pci_class));
  // Where the card's network interface would be. The cards' addresses are all the loopback
  // interface's.
  fs::create_directories(classes_ / folder / "device/net/lo");
}

void Tree::add_tables(const HostedNode& node, std::uint8_t port) {
  verbs::Driver& driver = *node.driver;
  const fs::path folder = port_folder(node, port);
  const verbs::PortAttributes attributes = require(driver.query_port(port), "query a port");
  put(folder / "link_layer", is_infiniband(node) ? "InfiniBand" : "Ethernet");
  fs::create_directory(classes_ / folder / "gids");
  if (attributes.pkey_table_length != 0) fs::create_directory(classes_ / folder / "pkeys");
  for (std::uint32_t index = 0; index < attributes.gid_table_length; ++index) {
    const verbs::Gid gid = require(driver.query_gid(port, index), "read a GID");
    put_constant(folder / "gids" / std::to_string(index),
                 guid_text(gid.prefix) + ":" + guid_text(gid.guid));
  }
  for (std::uint32_t index = 0; index < attributes.pkey_table_length; ++index) {
    const std::uint16_t pkey = require(driver.query_pkey(port, index), "read a P_Key");
    put_constant(folder / "pkeys" / std::to_string(index), fmt::format("{:#06x}", pkey));
  }
}

void Tree::refresh() {
  for (const HostedNode& node : nodes_) {
    for (std::uint8_t port = verbs::first_port; port <= node.driver->attributes().ports; ++port) {
      refresh_port(node, port);
    }
  }
}

void Tree::refresh_port(const HostedNode& node, std::uint8_t port) {
  const fs::path folder = port_folder(node, port);
  if (const auto attributes = node.driver->query_port(port)) {
    for (const auto& [name, text] : port_files(*attributes)) put(folder / name, text);
  }
  if (const auto counters = node.driver->query_counters(port)) {
    for (const auto& [name, count] : *counters) put(folder / name, std::to_string(count));
  }
}

// A program that is reading a file sees the old text or the new, never a part.
void Tree::put(const fs::path& file, const std::string& text) {
  const auto [entry, is_new] = contents_.try_emplace(file.string(), text);
  if (is_new) return write_line(classes_ / file, text);
  if (entry->second == text) return;
  entry->second = text;
  const fs::path draft = classes_ / ".draft";
  write_line(draft, text);
  fs::rename(draft, classes_ / file);
}

// The tables are hundreds of empty entries, and a link is much quicker to make than a file.
void Tree::put_constant(const fs::path& file, const std::string& text) {
  const fs::path path = classes_ / file;
  const auto [first, is_new] = constants_.try_emplace(text, path);
  std::error_code no_link;
  if (!is_new) fs::create_hard_link(first->second, path, no_link);
  if (is_new || no_link) write_line(path, text);
}

}  // namespace hcasim::hosting::sysfs
