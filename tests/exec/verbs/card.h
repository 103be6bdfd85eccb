// An open device, and ownership of what is made on it. The cases in this folder know rdma-core
// and nothing of the simulator, so they run on any card that has the features in their tags.
#pragma once

#include <infiniband/verbs.h>

#include <catch2/catch.hpp>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <functional>
#include <memory>

namespace hcasim::test {

inline int destroy(ibv_context* context) { return ibv_close_device(context); }
inline int destroy(ibv_pd* pd) { return ibv_dealloc_pd(pd); }
inline int destroy(ibv_mr* mr) { return ibv_dereg_mr(mr); }
inline int destroy(ibv_mw* mw) { return ibv_dealloc_mw(mw); }
inline int destroy(ibv_comp_channel* channel) { return ibv_destroy_comp_channel(channel); }
inline int destroy(ibv_cq* cq) { return ibv_destroy_cq(cq); }
inline int destroy(ibv_srq* srq) { return ibv_destroy_srq(srq); }
inline int destroy(ibv_qp* qp) { return ibv_destroy_qp(qp); }
inline int destroy(ibv_ah* ah) { return ibv_destroy_ah(ah); }

struct Destroy {
  void operator()(auto* object) const { CHECK(destroy(object) == 0); }
};

template <typename T>
using Owned = std::unique_ptr<T, Destroy>;

// Takes the result of a verb that must have succeeded.
template <typename T>
Owned<T> own(T* object) {
  if (object == nullptr) FAIL("a verb made no object: " << std::strerror(errno));
  return Owned<T>{object};
}

// Lets an object go now if the card agrees, and returns the verb's result.
template <typename T>
int try_destroy(Owned<T>& object) {
  const int error = destroy(object.get());
  if (error == 0) static_cast<void>(object.release());
  return error;
}

// Only a failing case waits for as long as `patience`. A `moment` is the watch kept for what must
// not happen.
constexpr std::chrono::milliseconds patience{20'000};
constexpr std::chrono::milliseconds moment{20};

bool eventually(const std::function<bool()>& condition);
bool becomes_readable(int descriptor, std::chrono::milliseconds limit);

class Card {
 public:
  static constexpr std::uint8_t port_number = 1;

  // The device at this place in the list, or the last one if the list is shorter.
  explicit Card(int index);

  ibv_context* context() const { return context_.get(); }
  bool is_ethernet() const { return port.link_layer == IBV_LINK_LAYER_ETHERNET; }
  bool is_iwarp() const { return context_->device->transport_type == IBV_TRANSPORT_IWARP; }
  ibv_ah_attr path_to(const Card& peer) const;

  // The next asynchronous event, already acknowledged.
  ibv_async_event next_event() const;
  bool stays_without_event() const { return !becomes_readable(context_->async_fd, moment); }

  ibv_device_attr limits{};
  ibv_port_attr port{};
  ibv_gid gid{};

 private:
  Owned<ibv_context> context_;
};

}  // namespace hcasim::test
