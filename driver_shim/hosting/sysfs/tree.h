#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "driver_shim/hosting/node.h"
#include "driver_shim/hosting/uverbs/provider_abi.h"

namespace hcasim::hosting::sysfs {

// The part of /sys that RDMA programs read, as plain files. Its calls ask the cards, so they run in
// a sim::Thread. They throw std::filesystem::filesystem_error if a file cannot be written.
class Tree {
 public:
  explicit Tree(const std::filesystem::path& root);

  // Gives the card the next number, and returns the name of its device file.
  std::string add(const HostedNode& node, const uverbs::Family& family);
  // Brings the ports' state and counters up to date. A card that has failed keeps its last values.
  void refresh();

 private:
  void add_identity(const HostedNode& node, const uverbs::Family& family);
  void add_tables(const HostedNode& node, std::uint8_t port);
  void refresh_port(const HostedNode& node, std::uint8_t port);
  void put(const std::filesystem::path& file, const std::string& text);
  void put_constant(const std::filesystem::path& file, const std::string& text);

  std::filesystem::path classes_;
  std::vector<HostedNode> nodes_;
  std::map<std::string, std::string> contents_;             // by path
  std::map<std::string, std::filesystem::path> constants_;  // by content
};

}  // namespace hcasim::hosting::sysfs
