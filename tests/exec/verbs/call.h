// A connection that rdma_cm makes from the first card to the second, for QPs that it does not own.
// An iWARP QP has no other way to RTS.
#pragma once

#include <rdma/rdma_cma.h>

#include <string>
#include <string_view>

#include "tests/exec/verbs/endpoint.h"

namespace hcasim::test {

template <auto Destroyer>
struct Release {
  void operator()(auto* object) const { Destroyer(object); }
};

class Call {
 public:
  struct Event {
    int status;
    std::string private_data;
    rdma_cm_id* id;
  };

  // The second card listens, and the first has a route to it.
  Call();

  // Each takes a QP in RESET. dial() returns what the listener hears.
  void connect(Endpoint& caller, Endpoint& called);
  Event dial(Endpoint& caller, std::string_view private_data = {});
  void accept(Endpoint& called, std::string_view private_data = {});

  rdma_cm_id* caller_id() const { return caller_.get(); }
  rdma_cm_id* called_id() const { return called_.get(); }
  // The next event of that end, which must be of this type.
  Event caller_hears(rdma_cm_event_type type) const { return next(*near_, type); }
  Event called_hears(rdma_cm_event_type type) const { return next(*far_, type); }
  void drop_caller() { caller_.reset(); }

 private:
  using Channel = std::unique_ptr<rdma_event_channel, Release<rdma_destroy_event_channel>>;
  using Id = std::unique_ptr<rdma_cm_id, Release<rdma_destroy_id>>;

  static Id make_id(const Channel& channel);
  static Event next(rdma_event_channel& channel, rdma_cm_event_type type);

  Channel near_{rdma_create_event_channel()};
  Channel far_{rdma_create_event_channel()};
  Id listener_ = make_id(far_);
  Id caller_ = make_id(near_);
  Id called_;
};

}  // namespace hcasim::test
