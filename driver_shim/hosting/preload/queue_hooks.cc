// The verbs that make, change and destroy queues and address handles. The simulator hears of them
// from the provider too, but not of what the program was promised, nor of when the provider is
// done.

#include "driver_shim/hosting/preload/interpose.h"
#include "driver_shim/hosting/preload/reports.h"
#include "driver_shim/hosting/preload/system.h"
#include "driver_shim/hosting/preload/verbs_ops.h"

namespace hcasim::hosting::preload {
namespace {

using protocol::ProviderVerb;

template <typename Queue>
void report_created(Report& report, Queue* queue, protocol::Capacity capacity,
                    std::uint64_t wc_flags = 0) {
  if (find_context(queue->context) == nullptr) return;
  const KeepErrno keep;
  const Turn turn{queue->context};
  WatchedQueue watched{.wc_flags = wc_flags};
  report->handle = queue->handle;
  report->capacity = capacity;
  report.send(&watched.memory);
  watched.is_known = watched.memory.front().address != 0;
  watch_queue(queue, watched);
}

protocol::Capacity capacity_of_cq(int entries) {
  return {.receives = static_cast<std::uint32_t>(entries)};
}

template <typename Attributes, typename Create>
ibv_qp* make_qp(ibv_context* context, const void* caller, Attributes* attributes, Create create) {
  Report report{ProviderVerb::create_qp, context, caller};
  report->signal_all = attributes->sq_sig_all != 0;
  ibv_qp* qp = create();
  if (qp == nullptr) return nullptr;
  const ibv_qp_cap& cap = attributes->cap;
  report_created(
      report, qp,
      {cap.max_send_wr, cap.max_recv_wr, cap.max_send_sge, cap.max_recv_sge, cap.max_inline_data});
  return qp;
}

template <typename Attributes, typename Create>
ibv_srq* make_srq(ibv_context* context, const void* caller, Attributes* attributes, Create create) {
  Report report{ProviderVerb::create_srq, context, caller};
  ibv_srq* srq = create();
  if (srq == nullptr) return nullptr;
  report_created(report, srq,
                 {.receives = attributes->attr.max_wr, .receive_sges = attributes->attr.max_sge});
  return srq;
}

// These verbs rearrange a CQ, which no other thread may poll until the checker has seen it.
template <typename Verb>
int clean_after(ProviderVerb verb, ibv_qp* qp, const void* caller, Verb run) {
  if (find_queue(qp) == nullptr) return run();
  const Turn turn{qp->context};
  Report report{verb, qp->context, caller};
  report->handle = qp->handle;
  const int error = run();
  send_stray_stores();
  report->result = error;
  report.send();
  return error;
}

}  // namespace

ibv_cq_ex* create_cq_ex(ibv_context* context, ibv_cq_init_attr_ex* attributes) {
  Report report{ProviderVerb::create_cq, context, __builtin_return_address(0)};
  ibv_cq_ex* cq = ops_of(context).create_cq_ex(context, attributes);
  if (cq == nullptr) return nullptr;
  wrap_polls(cq);
  report_created(report, cq, capacity_of_cq(cq->cqe), attributes->wc_flags);
  return cq;
}

ibv_qp* create_qp_ex(ibv_context* context, ibv_qp_init_attr_ex* attributes) {
  return make_qp(context, __builtin_return_address(0), attributes,
                 [&] { return ops_of(context).create_qp_ex(context, attributes); });
}

ibv_srq* create_srq_ex(ibv_context* context, ibv_srq_init_attr_ex* attributes) {
  return make_srq(context, __builtin_return_address(0), attributes,
                  [&] { return ops_of(context).create_srq_ex(context, attributes); });
}

extern "C" ibv_cq* create_cq_hook(ibv_context* context, int entries, void* cq_context,
                                  ibv_comp_channel* channel, int vector) {
  Report report{ProviderVerb::create_cq, context, __builtin_return_address(0)};
  ibv_cq* cq = HCASIM_IBVERBS(ibv_create_cq)(context, entries, cq_context, channel, vector);
  if (cq != nullptr) report_created(report, cq, capacity_of_cq(cq->cqe));
  return cq;
}
HCASIM_INTERPOSE(ibv_create_cq, create_cq_hook);

extern "C" ibv_qp* create_qp_hook(ibv_pd* pd, ibv_qp_init_attr* attributes) {
  return make_qp(pd->context, __builtin_return_address(0), attributes,
                 [&] { return HCASIM_IBVERBS(ibv_create_qp)(pd, attributes); });
}
HCASIM_INTERPOSE(ibv_create_qp, create_qp_hook);

extern "C" ibv_srq* create_srq_hook(ibv_pd* pd, ibv_srq_init_attr* attributes) {
  return make_srq(pd->context, __builtin_return_address(0), attributes,
                  [&] { return HCASIM_IBVERBS(ibv_create_srq)(pd, attributes); });
}
HCASIM_INTERPOSE(ibv_create_srq, create_srq_hook);

extern "C" int resize_cq_hook(ibv_cq* cq, int entries) {
  const auto resize = HCASIM_IBVERBS(ibv_resize_cq);
  WatchedQueue* watched = find_queue(cq);
  if (watched == nullptr) return resize(cq, entries);
  const Turn turn{cq->context};
  Report report{ProviderVerb::resize_cq, cq->context, __builtin_return_address(0)};
  report->handle = cq->handle;
  const int error = resize(cq, entries);
  send_stray_stores();
  report->result = error;
  report->capacity = capacity_of_cq(cq->cqe);
  report.send(&watched->memory);
  return error;
}
HCASIM_INTERPOSE(ibv_resize_cq, resize_cq_hook);

extern "C" int modify_qp_hook(ibv_qp* qp, ibv_qp_attr* attributes, int mask) {
  const auto modify = HCASIM_IBVERBS(ibv_modify_qp);
  const auto run = [&] { return modify(qp, attributes, mask); };
  if ((mask & IBV_QP_STATE) == 0 || attributes->qp_state != IBV_QPS_RESET) return run();
  return clean_after(ProviderVerb::reset_qp, qp, __builtin_return_address(0), run);
}
HCASIM_INTERPOSE(ibv_modify_qp, modify_qp_hook);

extern "C" int destroy_qp_hook(ibv_qp* qp) {
  const auto destroy = HCASIM_IBVERBS(ibv_destroy_qp);
  return clean_after(ProviderVerb::destroy_qp, qp, __builtin_return_address(0),
                     [&] { return destroy(qp); });
}
HCASIM_INTERPOSE(ibv_destroy_qp, destroy_qp_hook);

// The next two leave nothing to judge, so they are marked only in case they never return.
extern "C" int destroy_cq_hook(ibv_cq* cq) {
  const Report report{ProviderVerb::destroy_cq, cq->context, __builtin_return_address(0)};
  return HCASIM_IBVERBS(ibv_destroy_cq)(cq);
}
HCASIM_INTERPOSE(ibv_destroy_cq, destroy_cq_hook);

extern "C" int destroy_srq_hook(ibv_srq* srq) {
  const Report report{ProviderVerb::destroy_srq, srq->context, __builtin_return_address(0)};
  return HCASIM_IBVERBS(ibv_destroy_srq)(srq);
}
HCASIM_INTERPOSE(ibv_destroy_srq, destroy_srq_hook);

// An arm carries the number of the events so far.
extern "C" int get_cq_event_hook(ibv_comp_channel* channel, ibv_cq** cq, void** cq_context) {
  const int result = HCASIM_IBVERBS(ibv_get_cq_event)(channel, cq, cq_context);
  if (WatchedQueue* watched = result == 0 ? find_queue(*cq) : nullptr) ++watched->events;
  return result;
}
HCASIM_INTERPOSE(ibv_get_cq_event, get_cq_event_hook);

extern "C" ibv_ah* create_ah_hook(ibv_pd* pd, ibv_ah_attr* attributes) {
  Report report{ProviderVerb::create_ah, pd->context, __builtin_return_address(0)};
  ibv_ah* handle = HCASIM_IBVERBS(ibv_create_ah)(pd, attributes);
  report->subject = key_of(handle);
  report->other = key_of(attributes);
  if (handle != nullptr) report.send();
  return handle;
}
HCASIM_INTERPOSE(ibv_create_ah, create_ah_hook);

// Reported first, since another thread's next handle may have the same address.
extern "C" int destroy_ah_hook(ibv_ah* handle) {
  Report report{ProviderVerb::destroy_ah, handle->context, __builtin_return_address(0)};
  report->subject = key_of(handle);
  report.send();
  return HCASIM_IBVERBS(ibv_destroy_ah)(handle);
}
HCASIM_INTERPOSE(ibv_destroy_ah, destroy_ah_hook);

}  // namespace hcasim::hosting::preload
