#pragma once

// The data path calls the provider through tables of function pointers, which the library wraps.
// The provider still does all the work.

#include <infiniband/verbs.h>

#include "driver_shim/hosting/preload/mmio.h"
#include "driver_shim/hosting/preload/run.h"

namespace hcasim::hosting::preload {

struct ProviderOps {
  ibv_context_ops plain;
  decltype(verbs_context::create_cq_ex) create_cq_ex;
  decltype(verbs_context::create_qp_ex) create_qp_ex;
  decltype(verbs_context::create_srq_ex) create_srq_ex;
  decltype(verbs_context::query_rt_values) query_rt_values;
};

const ProviderOps& ops_of(const ibv_context* context);

// The function that `name` would be without this library.
void* libibverbs_symbol(const char* name);
#define HCASIM_IBVERBS(name) (reinterpret_cast<decltype(&::name)>(libibverbs_symbol(#name)))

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

// post_ops.cc
int post_send(ibv_qp* qp, ibv_send_wr* list, ibv_send_wr** refused);
int post_recv(ibv_qp* qp, ibv_recv_wr* list, ibv_recv_wr** refused);
int post_srq_recv(ibv_srq* srq, ibv_recv_wr* list, ibv_recv_wr** refused);
int bind_mw(ibv_qp* qp, ibv_mw* window, ibv_mw_bind* bind);
int req_notify_cq(ibv_cq* cq, int solicited_only);

// poll_ops.cc
int poll_cq(ibv_cq* cq, int most, ibv_wc* completions);
void wrap_polls(ibv_cq_ex* cq);

// queue_hooks.cc
ibv_cq_ex* create_cq_ex(ibv_context* context, ibv_cq_init_attr_ex* attributes);
ibv_qp* create_qp_ex(ibv_context* context, ibv_qp_init_attr_ex* attributes);
ibv_srq* create_srq_ex(ibv_context* context, ibv_srq_init_attr_ex* attributes);

}  // namespace hcasim::hosting::preload
