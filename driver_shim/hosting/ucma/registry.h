#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "driver_shim/hosting/ucma/event_queue.h"
#include "driver_shim/hosting/ucma/id.h"
#include "driver_shim/hosting/ucma/port_table.h"
#include "driver_shim/hosting/ucma/timers.h"

namespace hcasim::hosting::ucma {

// The IDs of all programs, and the cards among which they choose by address. Choosing is in
// resolution.cc, and listening in listening.cc.
class Registry {
 public:
  explicit Registry(sim::Scheduler& scheduler) : timers_{scheduler} {}

  // The first card is the source for programs that name none, as 127.0.0.1 is in Linux.
  void add_card(std::uint32_t address, std::unique_ptr<Transport> transport);

  Id& create(EventQueue& queue, std::uint64_t uid, const Terms& terms);
  Id* find(std::uint32_t number);
  // Its unread events go too, with any requests among them.
  void destroy(Id& id);
  void destroy_all_of(const EventQueue& queue);
  void migrate(Id& id, EventQueue& to);

  // The first event of a queue, as the program sees it; and then, that it has been seen.
  rdma_ucm_event_resp peek(const EventQueue& queue) const;
  void consume(EventQueue& queue);

  Errno bind(Id& id, const SocketAddress& address);
  Errno resolve_address(Id& id, std::optional<SocketAddress> source, SocketAddress destination);
  Errno resolve_route(Id& id);
  Errno listen(Id& id, std::uint32_t backlog);

  Result<std::uint32_t> join(Id& id, std::uint64_t uid, const SocketAddress& group);
  const Join* find_join(std::uint32_t number) const;
  void leave(std::uint32_t number);

 private:
  struct Card {
    std::uint32_t address;
    std::unique_ptr<Transport> transport;
  };

  const Card* card_at(const SocketAddress& address) const;
  Report reporter(const Id& id);
  // Unless the ID has gone by then.
  void later(const Id& id, Time delay, std::function<void(Id&)> action);
  void finish_resolving(Id& id);
  void finish_routing(Id& id, Time patience);
  Errno start_listening(cm::PortSpace space, cm::Port port);
  cm::Admission on_request(const Request& request);

  Timers timers_;
  std::vector<Card> cards_;
  PortTable ports_;
  std::set<std::pair<cm::PortSpace, cm::Port>> vacated_;  // had a listener, and now have none
  std::map<std::uint32_t, Id> ids_;
  std::map<std::uint32_t, Join> joins_;
  std::uint32_t next_number_ = 0;  // of IDs and joins alike, and never used twice
};

}  // namespace hcasim::hosting::ucma
