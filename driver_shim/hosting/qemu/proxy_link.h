#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "driver_shim/hosting/qemu/proxy_protocol.h"
#include "driver_shim/hosting/server/watched.h"
#include "sim/bytes.h"

namespace hcasim::hosting::qemu {

// Its payload has the size that its command calls for.
struct ProxyMessage {
  proxy::Command command{};
  ConstBytes payload;
  std::vector<Descriptor> descriptors;
};

// The simulator's end of one proxy device's socket. It never blocks. A message that is malformed or
// cut off throws ProtocolError out of the io_context, and a hang-up between messages ends the link.
class ProxyLink {
 public:
  using Handler = std::function<void(const ProxyMessage&)>;

  ProxyLink(boost::asio::io_context& io, Descriptor socket, Handler on_message);

  // Exactly one of these must follow each message. Until then the next is not read.
  void reply(std::uint64_t value);
  void await_message();

 private:
  enum class Progress { complete, partial, ended };

  void receive();
  Progress fill_to(std::size_t size);

  Watched socket_;
  Handler on_message_;
  std::array<std::uint8_t, sizeof(proxy::Header) + sizeof(proxy::MemoryMap)> bytes_{};
  std::size_t filled_ = 0;
  std::vector<Descriptor> descriptors_;
};

}  // namespace hcasim::hosting::qemu
