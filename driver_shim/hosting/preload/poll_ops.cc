// Polling a CQ, in the plain way and the extended.

#include <algorithm>
#include <cstring>

#include "driver_shim/hosting/preload/registry.h"
#include "driver_shim/hosting/preload/reports.h"
#include "driver_shim/hosting/preload/spin_probe.h"
#include "driver_shim/hosting/preload/timeline.h"
#include "driver_shim/hosting/preload/verbs_ops.h"

namespace hcasim::hosting::preload {
namespace {

using protocol::ProviderVerb;

struct ProviderCqOps {
  decltype(ibv_cq_ex::start_poll) start_poll;
  decltype(ibv_cq_ex::next_poll) next_poll;
  decltype(ibv_cq_ex::end_poll) end_poll;
};

constinit Registry<ProviderCqOps> cq_ops;

const ProviderCqOps& cq_ops_of(const ibv_cq_ex* cq) { return *cq_ops.find(key_of(cq)); }

// A program that goes round many CQs would otherwise report them all after each completion. Credit
// is counted in empty polls.
constexpr unsigned empty_report_price = 1024;
constexpr unsigned most_empty_credit = 16 * empty_report_price;
constinit thread_local unsigned empty_credit = most_empty_credit;

void earn_credit(unsigned credit) {
  empty_credit = std::min(empty_credit + credit, most_empty_credit);
}

// One poll. An empty one is reported only if the card has written a CQE since the last such.
class PollReport {
 public:
  PollReport(ProviderVerb verb, const ibv_cq* cq, const void* caller)
      : report_{verb, cq->context, caller}, cq_{find_queue(cq)} {
    const WatchedContext* context = find_context(cq->context);
    if (cq_ == nullptr || context == nullptr) return;
    const auto& written = run_status().cqes_written;
    written_ = context->card < written.size() ? written[context->card].load() : 0;
    report_->handle = cq->handle;
    report_->wc_flags = cq_->wc_flags;
    report_->cqes_before = written_;
    if (may_find_some()) report_.trace(*cq_, true);
  }

  void keep_copy(Seat* seat, const ibv_wc* completions, int most) {
    if (seat == nullptr || completions == nullptr || most <= 0 || !may_find_some()) return;
    copied_ = std::min(most, static_cast<int>(seat->completions_before.size()));
    std::memcpy(seat->completions_before.data(), completions, copied_ * sizeof(ibv_wc));
    report_->other = key_of(seat->completions_before.data());
  }

  void send(int count, int most, const ibv_wc* completions) {
    if (cq_ == nullptr) return;
    earn_credit(count == 0 ? 1 : 2 * empty_report_price);
    if (count == 0) {
      if (most <= 0 || !may_find_some() || empty_credit < empty_report_price) return;
      empty_credit -= empty_report_price;
      cq_->drained_at = written_;
    }
    if (count > copied_) report_->other = 0;
    report_->result = count;
    report_->most = static_cast<std::uint32_t>(std::max(most, 0));
    report_->subject = key_of(completions);
    report_.send();
  }

  // It has asked for nothing, so no CQE can have been overlooked.
  void send_end() {
    report_->cqes_before = 0;
    if (cq_ != nullptr) report_.send();
  }

 private:
  bool may_find_some() const { return cq_ != nullptr && cq_->drained_at != written_; }

  Report report_;
  WatchedQueue* cq_;
  std::uint64_t written_ = 0;
  int copied_ = 0;
};

void account_for_poll(const void* cq, int completions) {
  if (completions <= 0) return pause_after_empty_poll(cq);
  spend(run_status().costs.poll * completions);
  note_progress();
}

ibv_wc current_completion(ibv_cq_ex* cq) {
  const WatchedQueue* watched = find_queue(cq);
  const auto read = [&](auto reader, std::uint64_t flag = 0) -> decltype(reader(cq)) {
    if (watched == nullptr || reader == nullptr || (watched->wc_flags & flag) != flag) return {};
    return reader(cq);
  };
  ibv_wc wc{.wr_id = cq->wr_id, .status = cq->status};
  wc.vendor_err = read(cq->read_vendor_err);
  wc.qp_num = read(cq->read_qp_num, IBV_WC_EX_WITH_QP_NUM);
  if (wc.status != IBV_WC_SUCCESS) return wc;
  wc.opcode = read(cq->read_opcode);
  wc.wc_flags = read(cq->read_wc_flags);
  wc.byte_len = read(cq->read_byte_len, IBV_WC_EX_WITH_BYTE_LEN);
  wc.imm_data = read(cq->read_imm_data, IBV_WC_EX_WITH_IMM);
  wc.src_qp = read(cq->read_src_qp, IBV_WC_EX_WITH_SRC_QP);
  wc.slid = static_cast<std::uint16_t>(read(cq->read_slid, IBV_WC_EX_WITH_SLID));
  wc.sl = read(cq->read_sl, IBV_WC_EX_WITH_SL);
  wc.dlid_path_bits = read(cq->read_dlid_path_bits, IBV_WC_EX_WITH_DLID_PATH_BITS);
  return wc;
}

template <typename Verb>
int poll_one(ProviderVerb verb, ibv_cq_ex* cq, const void* caller, Verb poll) {
  const HeldStores held;
  const Turn turn{cq->context};
  PollReport report{verb, ibv_cq_ex_to_cq(cq), caller};
  const int error = poll();
  const ibv_wc completion = error == 0 ? current_completion(cq) : ibv_wc{};
  // Other errors are mostly the caller's, such as an attribute that is not known.
  if (error == 0 || error == ENOENT) report.send(error == 0 ? 1 : 0, 1, &completion);
  return error;
}

int start_poll(ibv_cq_ex* cq, ibv_poll_cq_attr* attributes) {
  const InsideVerb inside;
  catch_up();
  const int error = poll_one(ProviderVerb::start_poll, cq, __builtin_return_address(0),
                             [&] { return cq_ops_of(cq).start_poll(cq, attributes); });
  if (error == 0) note_open_poll(true);
  account_for_poll(cq, error == 0 ? 1 : 0);
  return error;
}

// Some programs wait for a completion by calling this in a loop.
int next_poll(ibv_cq_ex* cq) {
  const InsideVerb inside;
  const int error = poll_one(ProviderVerb::next_poll, cq, __builtin_return_address(0),
                             [&] { return cq_ops_of(cq).next_poll(cq); });
  account_for_poll(cq, error == 0 ? 1 : 0);
  return error;
}

void end_poll(ibv_cq_ex* cq) {
  const InsideVerb inside;
  const HeldStores held;
  const Turn turn{cq->context};
  PollReport report{ProviderVerb::end_poll, ibv_cq_ex_to_cq(cq), __builtin_return_address(0)};
  cq_ops_of(cq).end_poll(cq);
  note_open_poll(false);
  report.send_end();
}

int poll_and_report(ibv_cq* cq, int most, ibv_wc* completions, const void* caller) {
  const HeldStores held;
  const Turn turn{cq->context};
  PollReport report{ProviderVerb::poll_cq, cq, caller};
  report.keep_copy(turn.seat(), completions, most);
  const int count = watch([&] { return ops_of(cq->context).plain.poll_cq(cq, most, completions); });
  report.send(count, most, completions);
  return count;
}

}  // namespace

int poll_cq(ibv_cq* cq, int most, ibv_wc* completions) {
  const InsideVerb inside;
  catch_up();
  const int count = poll_and_report(cq, most, completions, __builtin_return_address(0));
  account_for_poll(cq, count);
  return count;
}

void wrap_polls(ibv_cq_ex* cq) {
  cq_ops.set(key_of(cq), {cq->start_poll, cq->next_poll, cq->end_poll});
  cq->start_poll = start_poll;
  cq->next_poll = next_poll;
  cq->end_poll = end_poll;
}

}  // namespace hcasim::hosting::preload
