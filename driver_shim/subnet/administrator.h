#pragma once

#include <vector>

#include "driver_shim/subnet/directory.h"
#include "driver_shim/subnet/groups.h"
#include "driver_shim/subnet/tables.h"

namespace hcasim::subnet {

// The subnet administrator (SA): MADs in, MADs out. It knows nothing of time or of packets.
class Administrator {
 public:
  explicit Administrator(fabric::LinkKind link);
  Administrator(const Administrator&) = delete;
  Administrator& operator=(const Administrator&) = delete;

  void add(const Node& node) { directory_.nodes[node.lid()] = node; }
  // The port also leaves its groups.
  void remove(Lid lid);

  // What to send back for any bytes that came to QP1.
  std::vector<Mad> answer(Lid from, const Mad& mad);

 private:
  std::vector<Mad> look_up(Lid from, const SaMad& request);
  template <typename Record>
  std::vector<Mad> report(Lid to, const SaMad& request, const std::vector<Record>& records);
  Mad change_membership(Lid from, const SaMad& request);

  Directory directory_;
  Groups groups_{directory_};
  TableSender tables_;
};

}  // namespace hcasim::subnet
