#pragma once

#include <map>
#include <vector>

#include "driver_shim/checker/card_side/send_ring.h"
#include "driver_shim/checker/mlx4/blueflame.h"
#include "models/host/pci_function.h"
#include "sim/probe.h"

namespace hcasim::mlx4::inspection {

// A doorbell, and the WQEs that had become ready since the QP's last.
struct SeenPost {
  hca::Qpn qpn{};
  hca::DoorbellPage page{};
  bool blueflame = false;
  SendFormat format;
  std::uint32_t first = 0;  // its counter
  std::vector<RawBytes> slots;
};

// Finds the posts of a ConnectX-3's send queues with no help from the software that makes them.
// It reads a ring as the doorbell's store leaves the CPU: the poster is then still inside its call,
// and holds the queue's lock.
class PostWatch {
 public:
  // The card must not run once the watch is gone.
  explicit PostWatch(hca::Engine& engine);
  PostWatch(const PostWatch&) = delete;
  PostWatch& operator=(const PostWatch&) = delete;

  // A BlueFlame copy counts as a doorbell once it has named its QP.
  sim::Probe<SeenPost>& posted() { return posted_; }
  // When a copy is whole, or the next one on its page breaks it off.
  sim::Probe<Push>& pushed() { return pushed_; }

 private:
  void on_store(const host::MmioWrite& store);
  void on_blueflame_store(hca::DoorbellPage page, std::uint32_t offset, ConstBytes bytes);
  void on_reset(hca::Qpn qpn);
  void announce(hca::Qpn qpn, hca::DoorbellPage page, bool blueflame);

  hca::Engine& engine_;
  std::map<hca::Qpn, std::uint32_t> heads_;
  std::map<hca::DoorbellPage, Push> open_pushes_;
  sim::Probe<SeenPost> posted_;
  sim::Probe<Push> pushed_;
};

}  // namespace hcasim::mlx4::inspection
