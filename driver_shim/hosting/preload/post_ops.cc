// The verbs that give the card work: posts, binds and arms.

#include <array>

#include "driver_shim/hosting/preload/reports.h"
#include "driver_shim/hosting/preload/spin_probe.h"
#include "driver_shim/hosting/preload/timeline.h"
#include "driver_shim/hosting/preload/traps.h"
#include "driver_shim/hosting/preload/verbs_ops.h"

namespace hcasim::hosting::preload {
namespace {

using protocol::ProviderVerb;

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
    if (const int error = post(piece.data(), &bad); error != 0) {
      *refused = after(first, bad - piece.data());
      return error;
    }
  }
  return post(list, refused);
}

// The provider gets a pointer of the library's own, which shows whether it names a bad request.
template <typename Queue, typename WorkRequest, typename Post>
int post_and_report(ProviderVerb verb, const void* caller, Queue* queue, WorkRequest* list,
                    WorkRequest** refused, Post post) {
  return post_in_pieces(list, refused, [&](WorkRequest* piece, WorkRequest** bad) {
    Report report{verb, queue->context, caller};
    report->handle = queue->handle;
    const WatchedQueue* watched = find_queue(queue);
    if (watched != nullptr) report.trace(*watched);
    WorkRequest untouched{};
    WorkRequest* named = &untouched;
    const int error = watch([&] { return post(queue, piece, &named); });
    report->result = error;
    report->subject = key_of(piece);
    report->other = key_of(named);
    if (watched != nullptr) report.send();
    if (named != &untouched) *bad = named;
    return error;
  });
}

// Runs a verb that always rings a doorbell, and returns once the simulator has its stores.
template <typename Verb>
int ring(const ibv_context* context, Verb verb) {
  const InsideVerb inside;
  // Another thread's doorbell takes simulated time, so it is awaited outside the turn.
  begin_stores();
  end_stores();
  int result = 0;
  {
    const HeldStores held;
    const Turn turn{context};
    begin_stores();
    if (capture() == Capture::trap) {
      const ScopedSignalMask unblocked{SIG_UNBLOCK, signal_bit(SIGSEGV)};
      result = verb();
    } else {
      result = verb();
    }
    end_stores();
  }
  note_progress();
  return result;
}

template <typename Verb>
int ring_for_sends(ibv_context* context, Verb verb) {
  const int error = ring(context, verb);
  if (error == 0) spend(run_status().costs.post_return);
  return error;
}

template <typename WorkRequest>
void spend_on_each(const WorkRequest* list, const WorkRequest* refused, Picoseconds cost) {
  for (; list != nullptr && list != refused; list = list->next) spend(cost);
}

// The card reads receives from memory, so it must not find one ahead of the thread's time.
template <typename Queue, typename Post>
int post_receives(ProviderVerb verb, const void* caller, Queue* queue, ibv_recv_wr* list,
                  ibv_recv_wr** refused, Post post) {
  const InsideVerb inside;
  catch_up();
  int error = 0;
  {
    const HeldStores held;
    const Turn turn{queue->context};
    error = post_and_report(verb, caller, queue, list, refused, post);
  }
  spend_on_each(list, error != 0 ? *refused : nullptr, run_status().costs.post_recv);
  note_progress();
  return error;
}

}  // namespace

int post_send(ibv_qp* qp, ibv_send_wr* list, ibv_send_wr** refused) {
  const void* caller = __builtin_return_address(0);
  return ring_for_sends(qp->context, [&] {
    const int error = post_and_report(ProviderVerb::post_send, caller, qp, list, refused,
                                      ops_of(qp->context).plain.post_send);
    spend(run_status().costs.post_call);
    spend_on_each(list, error != 0 ? *refused : nullptr, run_status().costs.post_send);
    return error;
  });
}

int post_recv(ibv_qp* qp, ibv_recv_wr* list, ibv_recv_wr** refused) {
  return post_receives(ProviderVerb::post_recv, __builtin_return_address(0), qp, list, refused,
                       ops_of(qp->context).plain.post_recv);
}

int post_srq_recv(ibv_srq* srq, ibv_recv_wr* list, ibv_recv_wr** refused) {
  return post_receives(ProviderVerb::post_srq_recv, __builtin_return_address(0), srq, list, refused,
                       ops_of(srq->context).plain.post_srq_recv);
}

// The key that the card must get is the one that the program finds in the window afterwards.
int bind_mw(ibv_qp* qp, ibv_mw* window, ibv_mw_bind* bind) {
  const void* caller = __builtin_return_address(0);
  ibv_send_wr request{.wr_id = bind->wr_id, .opcode = IBV_WR_BIND_MW};
  request.send_flags = bind->send_flags;
  request.bind_mw = {window, ibv_inc_rkey(window->rkey), bind->bind_info};
  const auto post = [&](ibv_qp* /*queue*/, ibv_send_wr* /*list*/, ibv_send_wr** bad) {
    const int error = ops_of(qp->context).plain.bind_mw(qp, window, bind);
    if (error == 0) {
      request.bind_mw.rkey = window->rkey;
    } else {
      *bad = &request;
    }
    return error;
  };
  return ring_for_sends(qp->context, [&] {
    spend(run_status().costs.post_call + run_status().costs.post_send);
    ibv_send_wr* refused = nullptr;
    return post_and_report(ProviderVerb::bind_mw, caller, qp, &request, &refused, post);
  });
}

int req_notify_cq(ibv_cq* cq, int solicited_only) {
  const void* caller = __builtin_return_address(0);
  return ring(cq->context, [&] {
    const auto arm = ops_of(cq->context).plain.req_notify_cq;
    Report report{ProviderVerb::req_notify_cq, cq->context, caller};
    const WatchedQueue* watched = find_queue(cq);
    if (watched == nullptr) return watch([&] { return arm(cq, solicited_only); });
    report->handle = cq->handle;
    report->solicited_only = solicited_only != 0;
    report->events = watched->events;
    report.trace(*watched);
    const int error = watch([&] { return arm(cq, solicited_only); });
    report->result = error;
    report.send();
    return error;
  });
}

}  // namespace hcasim::hosting::preload
