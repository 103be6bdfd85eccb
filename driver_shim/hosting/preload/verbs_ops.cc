// The data path calls the provider through tables of function pointers, which are wrapped here.
// The provider still does all the work.

#include <infiniband/verbs.h>

#include <array>

#include "driver_shim/hosting/preload/connection.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/mmio.h"
#include "driver_shim/hosting/preload/registry.h"
#include "driver_shim/hosting/preload/run.h"
#include "driver_shim/hosting/preload/spin_probe.h"
#include "driver_shim/hosting/preload/timeline.h"
#include "driver_shim/hosting/preload/traps.h"

namespace hcasim::hosting::preload {
namespace {

struct ProviderOps {
  ibv_context_ops plain;
  decltype(verbs_context::create_cq_ex) create_cq_ex;
  decltype(verbs_context::query_rt_values) query_rt_values;
};

struct ProviderCqOps {
  decltype(ibv_cq_ex::start_poll) start_poll;
  decltype(ibv_cq_ex::next_poll) next_poll;
};

constinit Registry<ProviderOps> context_ops;
constinit Registry<ProviderCqOps> cq_ops;

std::uint64_t key_of(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }
const ProviderOps& ops_of(const ibv_context* context) { return *context_ops.find(key_of(context)); }
const ProviderCqOps& ops_of(const ibv_cq_ex* cq) { return *cq_ops.find(key_of(cq)); }

// Calls the provider. Without traps, only its last store to each word can be found afterwards, so
// what is there already must be taken first.
template <typename Verb>
int watch(Verb verb) {
  if (capture() == Capture::trap) return verb();
  begin_stores();
  record_landed_stores();
  const int result = verb();
  record_landed_stores();
  end_stores();
  return result;
}

// libmthca rings the same doorbell again for every 255 requests of a list. So without traps, a long
// list is posted in pieces. They are copies, because other threads may be posting the same list.
template <typename WorkRequest, typename Post>
int post_in_pieces(WorkRequest* list, WorkRequest** refused, Post post) {
  constexpr std::size_t piece_length = 64;
  const auto after = [](WorkRequest* request, std::size_t count) {
    for (; request != nullptr && count != 0; --count) request = request->next;
    return request;
  };
  if (capture() == Capture::trap) return post(list, refused);
  while (after(list, piece_length) != nullptr) {
    std::array<WorkRequest, piece_length> piece;
    WorkRequest* const first = list;
    for (WorkRequest& copy : piece) {
      copy = *list;
      copy.next = &copy == &piece.back() ? nullptr : &copy + 1;
      list = list->next;
    }
    WorkRequest* bad = piece.data();
    if (const int error = watch([&] { return post(piece.data(), &bad); }); error != 0) {
      *refused = after(first, bad - piece.data());
      return error;
    }
  }
  return watch([&] { return post(list, refused); });
}

// Runs a verb that always rings a doorbell, and returns once the simulator has its stores.
template <typename Verb>
int ring(Verb verb) {
  const InsideVerb inside;
  begin_stores();
  int result = 0;
  if (capture() == Capture::trap) {
    const ScopedSignalMask unblocked{SIG_UNBLOCK, signal_bit(SIGSEGV)};
    result = verb();
  } else {
    result = verb();
  }
  end_stores();
  note_progress();
  return result;
}

template <typename WorkRequest>
void spend_on_each(const WorkRequest* list, const WorkRequest* refused, Picoseconds cost) {
  for (; list != nullptr && list != refused; list = list->next) spend(cost);
}

int post_send(ibv_qp* qp, ibv_send_wr* list, ibv_send_wr** refused) {
  return ring([&] {
    const int error = post_in_pieces(list, refused, [qp](ibv_send_wr* piece, ibv_send_wr** bad) {
      return ops_of(qp->context).plain.post_send(qp, piece, bad);
    });
    spend(run_status().costs.post_call);
    spend_on_each(list, error != 0 ? *refused : nullptr, run_status().costs.post_send);
    return error;
  });
}

int bind_mw(ibv_qp* qp, ibv_mw* window, ibv_mw_bind* bind) {
  return ring([&] {
    spend(run_status().costs.post_call + run_status().costs.post_send);
    return watch([&] { return ops_of(qp->context).plain.bind_mw(qp, window, bind); });
  });
}

int req_notify_cq(ibv_cq* cq, int solicited_only) {
  const auto arm = [&] { return ops_of(cq->context).plain.req_notify_cq(cq, solicited_only); };
  return ring([&] { return watch(arm); });
}

// The card reads receives from memory, so it must not find one ahead of the thread's time.
template <typename Verb>
int post_receives(ibv_recv_wr* list, ibv_recv_wr** refused, Verb verb) {
  const InsideVerb inside;
  catch_up();
  const int error = post_in_pieces(list, refused, verb);
  spend_on_each(list, error != 0 ? *refused : nullptr, run_status().costs.post_recv);
  note_progress();
  return error;
}

int post_recv(ibv_qp* qp, ibv_recv_wr* list, ibv_recv_wr** refused) {
  return post_receives(list, refused, [qp](ibv_recv_wr* piece, ibv_recv_wr** bad) {
    return ops_of(qp->context).plain.post_recv(qp, piece, bad);
  });
}

int post_srq_recv(ibv_srq* srq, ibv_recv_wr* list, ibv_recv_wr** refused) {
  return post_receives(list, refused, [srq](ibv_recv_wr* piece, ibv_recv_wr** bad) {
    return ops_of(srq->context).plain.post_srq_recv(srq, piece, bad);
  });
}

void account_for_poll(const void* cq, int completions) {
  if (completions <= 0) return pause_after_empty_poll(cq);
  spend(run_status().costs.poll * completions);
  note_progress();
}

int poll_cq(ibv_cq* cq, int most, ibv_wc* completions) {
  const InsideVerb inside;
  catch_up();
  const int count = watch([&] { return ops_of(cq->context).plain.poll_cq(cq, most, completions); });
  account_for_poll(cq, count);
  return count;
}

int start_poll(ibv_cq_ex* cq, ibv_poll_cq_attr* attributes) {
  const InsideVerb inside;
  catch_up();
  const int error = ops_of(cq).start_poll(cq, attributes);
  account_for_poll(cq, error == 0 ? 1 : 0);
  return error;
}

// Some programs wait for a completion by calling this in a loop.
int next_poll(ibv_cq_ex* cq) {
  const InsideVerb inside;
  const int error = ops_of(cq).next_poll(cq);
  account_for_poll(cq, error == 0 ? 1 : 0);
  return error;
}

ibv_cq_ex* create_cq_ex(ibv_context* context, ibv_cq_init_attr_ex* attributes) {
  ibv_cq_ex* cq = ops_of(context).create_cq_ex(context, attributes);
  if (cq == nullptr) return nullptr;
  cq_ops.set(key_of(cq), {.start_poll = cq->start_poll, .next_poll = cq->next_poll});
  cq->start_poll = start_poll;
  cq->next_poll = next_poll;
  return cq;
}

// The clock page shows the simulator's time, which moves only when it is asked to.
int query_rt_values(ibv_context* context, ibv_values_ex* values) {
  spend(run_status().costs.clock_read);
  call({.operation = protocol::Operation::sleep, .value = thread_time()});
  return ops_of(context).query_rt_values(context, values);
}

template <typename Function>
void wrap_op(Function*& op, Function* wrapper) {
  if (op != nullptr) op = wrapper;
}

void wrap_ops(ibv_context* context) {
  ProviderOps provider{.plain = context->ops};
  if (verbs_context* extended = verbs_get_ctx(context)) {
    provider.create_cq_ex = extended->create_cq_ex;
    provider.query_rt_values = extended->query_rt_values;
    wrap_op(extended->create_cq_ex, create_cq_ex);
    wrap_op(extended->query_rt_values, query_rt_values);
  }
  context_ops.set(key_of(context), provider);
  wrap_op(context->ops.post_send, post_send);
  wrap_op(context->ops.post_recv, post_recv);
  wrap_op(context->ops.post_srq_recv, post_srq_recv);
  wrap_op(context->ops.bind_mw, bind_mw);
  wrap_op(context->ops.poll_cq, poll_cq);
  wrap_op(context->ops.req_notify_cq, req_notify_cq);
}

// Python loads libibverbs privately, where RTLD_NEXT does not look.
void* libibverbs_symbol(const char* name) {
  void* library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
  void* symbol = dlvsym(library != nullptr ? library : RTLD_NEXT, name, "IBVERBS_1.1");
  if (library != nullptr) dlclose(library);
  if (symbol == nullptr) give_up("libibverbs is not loaded");
  return symbol;
}

}  // namespace

extern "C" ibv_context* open_device_hook(ibv_device* device) {
  const auto open =
      reinterpret_cast<decltype(&ibv_open_device)>(libibverbs_symbol("ibv_open_device"));
  ibv_context* context = open(device);
  if (context != nullptr && find_file(context->cmd_fd) != nullptr) wrap_ops(context);
  return context;
}
HCASIM_INTERPOSE(ibv_open_device, open_device_hook);

}  // namespace hcasim::hosting::preload
