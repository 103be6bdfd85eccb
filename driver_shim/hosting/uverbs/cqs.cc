// Completion queues and their channels.

#include "driver_shim/hosting/uverbs/file.h"

namespace hcasim::hosting::uverbs {

Errno File::create_comp_channel(Call& call, const ib_uverbs_create_comp_channel& /*request*/) {
  const auto channel =
      call.caller().install(sizeof(ib_uverbs_comp_event_desc), call.reply_address());
  if (channel) events_.add_channel(*channel);
  return channel.error();
}

Errno File::create_cq(Call& call, const ib_uverbs_create_cq& request) {
  return create_cq_ex(call, {.user_handle = request.user_handle,
                             .cqe = request.cqe,
                             .comp_vector = request.comp_vector,
                             .comp_channel = request.comp_channel});
}

Errno File::create_cq_ex(Call& call, const ib_uverbs_ex_create_cq& request) {
  constexpr std::uint32_t timestamps = IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION;
  if (request.comp_mask != 0 || request.reserved != 0 || (request.flags & ~timestamps) != 0 ||
      request.comp_vector >= driver_.attributes().completion_vectors) {
    return Errno::einval;
  }
  std::shared_ptr<EventDescriptor> channel;
  if (request.comp_channel >= 0) {
    const Result<OpenFile> named = call.caller().named_file();
    if (!named || !events_.has_channel(named->events)) return Errno::ebadf;
    channel = named->events;
  }
  verbs::CqSpec spec{.context = context(), .timestamps = request.flags == timestamps};
  const Errno shaped = abi_->shape(spec, request.cqe, call.provider());
  if (shaped != Errno::ok) return shaped;
  const Result<verbs::Cqn> cqn = driver_.create_cq(spec);
  if (!cqn) return cqn.error();

  const std::uint32_t handle = objects_.add(CqObject{*cqn, spec.entries});
  events_.watch({Events::Kind::cq, raw(*cqn), handle}, request.user_handle, channel);
  if (tap_) {
    tap_->made(handle,
               verbs::CqInfo{.context = context(),
                             .cqn = *cqn,
                             .spec = spec,
                             .arm_record = abi_->arm_record(call.provider())},
               abi_->extent(spec));
  }
  abi_->describe(*cqn, spec, call.provider());
  ib_uverbs_ex_create_cq_resp reply{};
  reply.base.cq_handle = handle;
  reply.base.cqe = spec.entries - 1;
  reply.response_length = call.length_of<decltype(reply)>();
  return call.answer(reply);
}

Errno File::resize_cq(Call& call, const ib_uverbs_resize_cq& request) {
  const auto found = objects_.find<CqObject>(request.cq_handle);
  if (!found) return found.error();
  CqObject& cq = **found;
  verbs::CqSpec spec;
  Errno outcome = abi_->reshape(spec, request.cqe, call.provider());
  if (outcome == Errno::ok && spec.entries != cq.entries) {
    if (tap_) tap_->resizing(request.cq_handle, spec);
    outcome = driver_.resize_cq(cq.cqn, spec.entries, spec.buffer);
  }
  if (outcome != Errno::ok) return outcome;
  cq.entries = spec.entries;
  return call.answer(ib_uverbs_resize_cq_resp{.cqe = spec.entries - 1});
}

Errno File::modify_cq(Call& /*call*/, const ib_uverbs_ex_modify_cq& request) {
  constexpr std::uint32_t moderate = 1;
  if (request.attr_mask == 0 || request.reserved != 0) return Errno::einval;
  if (request.attr_mask != moderate) return Errno::eopnotsupp;
  const auto cq = objects_.find<CqObject>(request.cq_handle);
  if (!cq) return cq.error();
  return driver_.moderate_cq((*cq)->cqn, {request.attr.cq_count, request.attr.cq_period});
}

Errno File::destroy_cq(Call& call, const ib_uverbs_destroy_cq& request) {
  return objects_.destroy<CqObject>(request.cq_handle, [&](const CqObject& cq) {
    const Errno outcome = driver_.destroy_cq(cq.cqn);
    if (outcome != Errno::ok) return outcome;
    if (tap_) tap_->removed(request.cq_handle);
    const Events::Counts read = events_.forget({Events::Kind::cq, raw(cq.cqn), request.cq_handle});
    return call.answer(ib_uverbs_destroy_cq_resp{read.completions, read.async});
  });
}

}  // namespace hcasim::hosting::uverbs
