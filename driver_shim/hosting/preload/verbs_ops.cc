#include "driver_shim/hosting/preload/verbs_ops.h"

#include "driver_shim/hosting/preload/connection.h"
#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/registry.h"
#include "driver_shim/hosting/preload/reports.h"
#include "driver_shim/hosting/preload/timeline.h"

namespace hcasim::hosting::preload {
namespace {

constinit Registry<ProviderOps> context_ops;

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
    provider.create_qp_ex = extended->create_qp_ex;
    provider.create_srq_ex = extended->create_srq_ex;
    provider.query_rt_values = extended->query_rt_values;
    wrap_op(extended->create_cq_ex, create_cq_ex);
    wrap_op(extended->create_qp_ex, create_qp_ex);
    wrap_op(extended->create_srq_ex, create_srq_ex);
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

}  // namespace

const ProviderOps& ops_of(const ibv_context* context) { return *context_ops.find(key_of(context)); }

// Python loads libibverbs privately, where RTLD_NEXT does not look.
void* libibverbs_symbol(const char* name) {
  const KeepErrno keep;
  void* library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
  void* symbol = dlvsym(library != nullptr ? library : RTLD_NEXT, name, "IBVERBS_1.1");
  if (library != nullptr) dlclose(library);
  if (symbol == nullptr) give_up("libibverbs is not loaded");
  return symbol;
}

extern "C" ibv_context* open_device_hook(ibv_device* device) {
  ibv_context* context = HCASIM_IBVERBS(ibv_open_device)(device);
  if (context != nullptr && watch_context(context)) wrap_ops(context);
  return context;
}
HCASIM_INTERPOSE(ibv_open_device, open_device_hook);

}  // namespace hcasim::hosting::preload
