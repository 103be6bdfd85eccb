#include "tests/exec/verbs/card.h"

#include <poll.h>

#include <algorithm>
#include <thread>

namespace hcasim::test {

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds{200});
  }
  return true;
}

bool becomes_readable(int descriptor, std::chrono::milliseconds limit) {
  pollfd watch{.fd = descriptor, .events = POLLIN};
  REQUIRE(poll(&watch, 1, static_cast<int>(limit.count())) >= 0);
  return (watch.revents & POLLIN) != 0;
}

Card::Card(int index) {
  int count = 0;
  const std::unique_ptr<ibv_device* [], void (*)(ibv_device**)> devices {
    ibv_get_device_list(&count), ibv_free_device_list
  };
  if (count == 0) FAIL("there is no RDMA device: run this program under hcasim exec");
  context_ = own(ibv_open_device(devices[std::min(index, count - 1)]));
  REQUIRE(ibv_query_device(context(), &limits) == 0);
  REQUIRE(ibv_query_port(context(), port_number, &port) == 0);
  REQUIRE(ibv_query_gid(context(), port_number, 0, &gid) == 0);
  REQUIRE(port.state == IBV_PORT_ACTIVE);
}

ibv_ah_attr Card::path_to(const Card& peer) const {
  return {.grh = {.dgid = peer.gid, .hop_limit = 1},
          .dlid = peer.port.lid,
          .is_global = is_ethernet(),
          .port_num = port_number};
}

ibv_async_event Card::next_event() const {
  REQUIRE(becomes_readable(context_->async_fd, patience));
  ibv_async_event event{};
  REQUIRE(ibv_get_async_event(context(), &event) == 0);
  ibv_ack_async_event(&event);
  return event;
}

}  // namespace hcasim::test
