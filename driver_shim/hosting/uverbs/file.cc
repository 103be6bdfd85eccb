#include "driver_shim/hosting/uverbs/file.h"

#include <array>
#include <cstddef>
#include <mutex>

namespace hcasim::hosting::uverbs {

// One row of the table of commands.
struct Command {
  std::uint32_t code;
  Verb verb;
  Sizes least;
  Errno (*run)(File& file, Call& call);

  // Null for what the provider does by itself, such as posting, and what the cards lack.
  static const Command* find(std::uint32_t code);

 private:
  template <typename Request>
  static Request request_of(Errno (File::*)(Call&, const Request&));

  // A newer library may send a longer request, as long as it uses none of the new fields.
  template <auto Handler>
  static Errno call_handler(File& file, Call& call) {
    using Request = decltype(request_of(Handler));
    const ConstBytes bytes = call.request();
    if (!is_zero(bytes.subspan(std::min(bytes.size(), sizeof(Request))))) return Errno::eopnotsupp;
    return (file.*Handler)(call, from_bytes<Request>(bytes));
  }

  template <auto Handler>
  static constexpr Command ordinary(std::uint32_t code, Verb verb, std::size_t reply_bytes = 0) {
    return {
        code, verb, {sizeof(decltype(request_of(Handler))), reply_bytes}, call_handler<Handler>};
  }

  template <auto Handler>
  static constexpr Command extended(std::uint32_t code, Verb verb, Sizes least) {
    return {code | IB_USER_VERBS_CMD_FLAG_EXTENDED, verb, least, call_handler<Handler>};
  }
};

const Command* Command::find(std::uint32_t code) {
  using enum Verb;
  static constexpr auto table = std::to_array<Command>({
      ordinary<&File::get_context>(IB_USER_VERBS_CMD_GET_CONTEXT, open_device,
                                   sizeof(ib_uverbs_get_context_resp)),
      ordinary<&File::query_device>(IB_USER_VERBS_CMD_QUERY_DEVICE, query_device,
                                    sizeof(ib_uverbs_query_device_resp)),
      ordinary<&File::query_port>(IB_USER_VERBS_CMD_QUERY_PORT, query_port,
                                  sizeof(ib_uverbs_query_port_resp)),
      ordinary<&File::alloc_pd>(IB_USER_VERBS_CMD_ALLOC_PD, alloc_pd,
                                sizeof(ib_uverbs_alloc_pd_resp)),
      ordinary<&File::dealloc_pd>(IB_USER_VERBS_CMD_DEALLOC_PD, dealloc_pd),
      ordinary<&File::reg_mr>(IB_USER_VERBS_CMD_REG_MR, reg_mr, sizeof(ib_uverbs_reg_mr_resp)),
      ordinary<&File::rereg_mr>(IB_USER_VERBS_CMD_REREG_MR, rereg_mr,
                                sizeof(ib_uverbs_rereg_mr_resp)),
      ordinary<&File::dereg_mr>(IB_USER_VERBS_CMD_DEREG_MR, dereg_mr),
      ordinary<&File::alloc_mw>(IB_USER_VERBS_CMD_ALLOC_MW, alloc_mw,
                                sizeof(ib_uverbs_alloc_mw_resp)),
      ordinary<&File::dealloc_mw>(IB_USER_VERBS_CMD_DEALLOC_MW, dealloc_mw),
      ordinary<&File::create_comp_channel>(IB_USER_VERBS_CMD_CREATE_COMP_CHANNEL,
                                           create_comp_channel,
                                           sizeof(ib_uverbs_create_comp_channel_resp)),
      ordinary<&File::create_cq>(IB_USER_VERBS_CMD_CREATE_CQ, create_cq,
                                 sizeof(ib_uverbs_create_cq_resp)),
      ordinary<&File::resize_cq>(IB_USER_VERBS_CMD_RESIZE_CQ, resize_cq,
                                 sizeof(ib_uverbs_resize_cq_resp)),
      ordinary<&File::destroy_cq>(IB_USER_VERBS_CMD_DESTROY_CQ, destroy_cq,
                                  sizeof(ib_uverbs_destroy_cq_resp)),
      ordinary<&File::create_qp>(IB_USER_VERBS_CMD_CREATE_QP, create_qp,
                                 sizeof(ib_uverbs_create_qp_resp)),
      ordinary<&File::open_qp>(IB_USER_VERBS_CMD_OPEN_QP, open_qp,
                               sizeof(ib_uverbs_create_qp_resp)),
      ordinary<&File::query_qp>(IB_USER_VERBS_CMD_QUERY_QP, query_qp,
                                sizeof(ib_uverbs_query_qp_resp)),
      ordinary<&File::modify_qp>(IB_USER_VERBS_CMD_MODIFY_QP, modify_qp),
      ordinary<&File::destroy_qp>(IB_USER_VERBS_CMD_DESTROY_QP, destroy_qp,
                                  sizeof(ib_uverbs_destroy_qp_resp)),
      ordinary<&File::attach_mcast>(IB_USER_VERBS_CMD_ATTACH_MCAST, attach_mcast),
      ordinary<&File::detach_mcast>(IB_USER_VERBS_CMD_DETACH_MCAST, detach_mcast),
      ordinary<&File::create_srq>(IB_USER_VERBS_CMD_CREATE_SRQ, create_srq,
                                  sizeof(ib_uverbs_create_srq_resp)),
      ordinary<&File::create_xsrq>(IB_USER_VERBS_CMD_CREATE_XSRQ, create_srq,
                                   sizeof(ib_uverbs_create_srq_resp)),
      ordinary<&File::modify_srq>(IB_USER_VERBS_CMD_MODIFY_SRQ, modify_srq),
      ordinary<&File::query_srq>(IB_USER_VERBS_CMD_QUERY_SRQ, query_srq,
                                 sizeof(ib_uverbs_query_srq_resp)),
      ordinary<&File::destroy_srq>(IB_USER_VERBS_CMD_DESTROY_SRQ, destroy_srq,
                                   sizeof(ib_uverbs_destroy_srq_resp)),
      ordinary<&File::open_xrcd>(IB_USER_VERBS_CMD_OPEN_XRCD, open_xrcd,
                                 sizeof(ib_uverbs_open_xrcd_resp)),
      ordinary<&File::close_xrcd>(IB_USER_VERBS_CMD_CLOSE_XRCD, close_xrcd),
      extended<&File::query_device_ex>(
          IB_USER_VERBS_EX_CMD_QUERY_DEVICE, query_device,
          {sizeof(ib_uverbs_ex_query_device), offsetof(ib_uverbs_ex_query_device_resp, odp_caps)}),
      extended<&File::create_cq_ex>(
          IB_USER_VERBS_EX_CMD_CREATE_CQ, create_cq,
          {sizeof(ib_uverbs_ex_create_cq), sizeof(ib_uverbs_ex_create_cq_resp)}),
      extended<&File::modify_cq>(IB_USER_VERBS_EX_CMD_MODIFY_CQ, modify_cq,
                                 {sizeof(ib_uverbs_ex_modify_cq)}),
      extended<&File::create_qp_ex>(
          IB_USER_VERBS_EX_CMD_CREATE_QP, create_qp,
          {offsetof(ib_uverbs_ex_create_qp, create_flags), sizeof(ib_uverbs_ex_create_qp_resp)}),
      extended<&File::modify_qp_ex>(
          IB_USER_VERBS_EX_CMD_MODIFY_QP, modify_qp,
          {sizeof(ib_uverbs_modify_qp), sizeof(ib_uverbs_ex_modify_qp_resp)}),
  });
  const auto* const found = std::ranges::find(table, code, &Command::code);
  return found == table.end() ? nullptr : found;
}

File::File(std::shared_ptr<Card> card)
    : card_{std::move(card)}, driver_{*card_->node.driver}, abi_{card_->family.make_abi(driver_)} {}

Errno File::write(Caller& caller, ConstBytes command) {
  constexpr std::uint32_t known_bits =
      IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_CMD_COMMAND_MASK;
  const std::uint32_t code = from_bytes<ib_uverbs_cmd_hdr>(command).command;
  if (command.size() < sizeof(ib_uverbs_cmd_hdr) || (code & ~known_bits) != 0) return Errno::einval;
  const Command* const row = Command::find(code);
  if (row == nullptr) return Errno::eopnotsupp;
  Result<Call> call = Call::parse(caller, command, row->least);
  if (!call) return call.error();
  call->provider().regions = &regions_;

  const std::scoped_lock lock{card_->mutex};
  // A file has one context, which comes first.
  if (context_.has_value() == (row->verb == Verb::open_device)) return Errno::einval;
  Errno outcome = card_->admit(row->verb);
  if (outcome == Errno::ok) outcome = row->run(*this, *call);
  return outcome == Errno::ok ? call->finish() : outcome;
}

Result<BarWindow> File::map(Caller& /*caller*/, std::uint64_t offset, std::uint64_t length,
                            int protection) {
  if (!context_) return Errno::einval;
  Result<BarWindow> window = abi_->map(*context_, offset, length, protection);
  if (window) window->host = card_->node.host;
  return window;
}

// A child of fork has other memory than the card sees.
tap::Context* File::tap(const Process& process) {
  return tap_ && &process == owner_.get() ? &*tap_ : nullptr;
}

void File::release() {
  const std::scoped_lock lock{card_->mutex};
  if (!context_) return;
  events_.close();
  if (tap_) tap_->close();
  tap_.reset();
  // The context goes even if the card has failed, and there is nobody left to tell.
  std::ignore = driver_.close_context(context());
  for (const auto& entry : objects_.all()) {
    const auto* const xrcd = std::get_if<XrcdObject>(&entry.second);
    if (xrcd != nullptr && xrcd->inode) card_->closed_xrcd(*xrcd->inode);
  }
  objects_ = {};
  regions_.clear();
  context_.reset();
  owner_.reset();
}

}  // namespace hcasim::hosting::uverbs
