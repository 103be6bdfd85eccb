#pragma once

#include <cstdint>
#include <string>

#include "driver_shim/hosting/server/watched.h"

namespace hcasim::hosting::qemu {

// QEMU's qtest socket, by which interrupts reach a guest that has no KVM.
//
// Commands are sent in order, and nobody waits for them. QEMU's main loop, which runs them, may
// itself be waiting for a proxy device's reply, or for room to write its own. One that QEMU refuses
// throws ProtocolError out of the io_context.
class QtestLink {
 public:
  QtestLink(boost::asio::io_context& io, Descriptor socket);

  void write_word(std::uint64_t address, std::uint32_t value);
  void set_ioapic_input(std::uint32_t input, bool asserted);

 private:
  void submit(const std::string& command);
  void flush();
  void await_replies();
  void receive();

  Watched socket_;
  std::string unsent_;
  std::string unfinished_reply_;
};

}  // namespace hcasim::hosting::qemu
