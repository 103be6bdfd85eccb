// Makes libmlx4 faulty, without a copy of it: the program takes the place of the spin lock that
// ibv_post_send holds, and so gets to meddle inside that call. Each case is one fault.
#include <dlfcn.h>
#include <infiniband/mlx4dv.h>

#include <cstdlib>

#include "driver_shim/hosting/barrier_hooks.h"
#include "tests/exec/verbs/link.h"

namespace hcasim::test {
namespace {

using Meddler = std::function<void(volatile std::uint32_t* wqe)>;

// In a send of one entry.
constexpr std::size_t byte_count_word = 4;

struct Fault {
  Meddler on_lock;
  Meddler on_unlock;
  volatile std::uint32_t* wqe = nullptr;
};
Fault fault;

// The meddlers get the send queue's first WQE.
void send_with(Hosts& hosts, const Fault& chosen) {
  Link link{hosts};
  mlx4dv_qp layout{};
  mlx4dv_obj object{.qp = {link.requester.qp(), &layout}};
  REQUIRE(mlx4dv_init_obj(&object, MLX4DV_OBJ_QP) == 0);
  for (int i = 0; i < 2; ++i) link.responder.post_receive({hosts.server.at(0, 8)});

  // A list does not go by BlueFlame, which has locks of its own.
  const Slice data = hosts.client.fresh(0, 8);
  const Request send = request::send({data});
  fault = chosen;
  fault.wqe = static_cast<std::uint32_t*>(layout.buf.buf) + layout.sq.offset / 4;
  const std::vector<WrId> ids = link.requester.post_list({send, send});
  fault = {};
  for (const WrId id : ids) link.requester.sent(id, IBV_WC_SEND);
  for (std::size_t i = 0; i < ids.size(); ++i) link.responder.next_receive();
  hosts.server.at(0, 8).expect(data.shadow);
}

void store_count_again(volatile std::uint32_t* wqe) {
  const std::uint32_t count = wqe[byte_count_word];
  wqe[byte_count_word] = ~count;
  wqe[byte_count_word] = count;
}

void shorten(volatile std::uint32_t* wqe) { wqe[byte_count_word] = htonl(7); }

TEST_CASE_METHOD(Hosts, "early-store") { send_with(*this, {.on_lock = store_count_again}); }
TEST_CASE_METHOD(Hosts, "late-store") { send_with(*this, {.on_unlock = store_count_again}); }
TEST_CASE_METHOD(Hosts, "wrong-length") { send_with(*this, {.on_unlock = shorten}); }

TEST_CASE_METHOD(Hosts, "crash") {
  send_with(*this, {.on_lock = [](volatile std::uint32_t* /*wqe*/) { std::abort(); }});
}

// The library claims to have the hooks, and then never calls one.
TEST_CASE("no-barriers") {
  hcasim_on_hooked_library(reinterpret_cast<void (*)()>(dlsym(RTLD_NEXT, "mlx4dv_init_obj")));
  Hosts hosts;
  send_with(hosts, {});
}

template <typename Function>
Function* next_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  if (fault.on_lock) fault.on_lock(fault.wqe);
  return next_function<int(pthread_spinlock_t*)>("pthread_spin_lock")(lock);
}

extern "C" int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  if (fault.on_unlock) fault.on_unlock(fault.wqe);
  return next_function<int(pthread_spinlock_t*)>("pthread_spin_unlock")(lock);
}

}  // namespace hcasim::test
