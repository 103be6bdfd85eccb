#include "driver_shim/mlx4/driver/srqs.h"

#include "models/mlx4/layouts/registers.h"
#include "models/mlx4/layouts/wqe.h"

namespace hcasim::mlx4::driver {

Srqs::Srqs(Core& core, verbs::Owners& owners, Cqs& cqs, XrcDomains& xrc_domains)
    : core_{core},
      owners_{owners},
      cqs_{cqs},
      xrc_domains_{xrc_domains},
      numbers_{core.first_srq(), core.profile.srqc.entries()} {}

bool Srqs::is_valid(const verbs::SrqSpec& spec) const {
  const QueryDevCap& can = core_.capabilities;
  if (!owners_.has(spec.pd) || !spec.ring.fits(can.get<QueryDevCap::log_max_srq_wqes>(),
                                               SrqLinkSegment::size + DataSegment::size,
                                               can.get<QueryDevCap::max_receive_wqe_bytes>())) {
    return false;
  }
  const ContextId context = owners_.owner_of(spec.pd);
  return !spec.xrc || (xrc_domains_.is_open(context, spec.xrc->domain) &&
                       cqs_.owner_of(spec.xrc->cq) == context);
}

Result<Srqn> Srqs::create(const verbs::SrqSpec& spec) {
  if (!core_.capabilities.get<QueryDevCap::srq>()) return Errno::eopnotsupp;
  if (!is_valid(spec)) return Errno::einval;
  const Result<QueueMemory> memory = core_.mapper.map(
      owners_.memory_of(spec.pd), {spec.buffer, spec.ring.bytes(), host::Pin::read_only,
                                   spec.doorbell_record, ReceiveDoorbellRecord::size});
  if (!memory) return memory.error();

  const Result<std::uint32_t> number = core_.claim(numbers_, core_.profile.srqc);
  const Errno outcome = number ? start(Srqn{*number}, spec, *memory) : number.error();
  if (outcome != Errno::ok) {
    if (number) numbers_.free(*number);
    core_.mapper.unmap(*memory);
    return outcome;
  }
  const ContextId context = owners_.owner_of(spec.pd);
  records_.emplace(Srqn{*number}, Record{context, spec, *memory});
  owners_.hold(spec.pd);
  if (spec.xrc) {
    cqs_.hold(spec.xrc->cq);
    xrc_domains_.hold(context, spec.xrc->domain);
  }
  return Srqn{*number};
}

Errno Srqs::start(Srqn srqn, const verbs::SrqSpec& spec, const QueueMemory& memory) {
  SrqContext context;
  context.set<SrqContext::log_entries>(spec.ring.log_entries);
  context.set<SrqContext::srqn>(srqn);
  context.set<SrqContext::log_stride>(spec.ring.log_stride - log_wqe_unit_bytes);
  context.set<SrqContext::xrc_domain>(spec.xrc ? spec.xrc->domain : core_.no_xrc_domain());
  context.set<SrqContext::xrc_cqn>(spec.xrc ? spec.xrc->cq : Cqn{});
  context.set<SrqContext::log_page_size>(memory.buffer.log_icm_pages());
  context.set<SrqContext::mtt_offset>(memory.buffer.mtt_offset());
  context.set<SrqContext::pd>(spec.pd);
  context.set<SrqContext::doorbell_record>(raw(memory.record_address));
  return core_.commands.run(
      {.opcode = CommandOpcode::sw2hw_srq, .in_modifier = raw(srqn), .input = context.bytes});
}

// The card cannot resize an SRQ.
Errno Srqs::modify(Srqn srqn, const verbs::SrqChange& change) {
  const auto found = records_.find(srqn);
  if (found == records_.end() || change.max_wr) return Errno::einval;
  if (!change.limit) return Errno::ok;
  if (*change.limit >= found->second.spec.ring.entries()) return Errno::einval;
  return core_.commands.run(
      {.opcode = CommandOpcode::arm_srq, .in_modifier = raw(srqn), .in_param = *change.limit});
}

Result<verbs::SrqAttributes> Srqs::query(Srqn srqn) {
  const auto found = records_.find(srqn);
  if (found == records_.end()) return Errno::einval;
  SrqContext context;
  const Errno outcome = core_.commands.run(
      {.opcode = CommandOpcode::query_srq, .in_modifier = raw(srqn), .output = context.bytes});
  if (outcome != Errno::ok) return outcome;
  const verbs::RingShape ring = found->second.spec.ring;
  return verbs::SrqAttributes{.max_wr = ring.entries() - 1,
                              .max_sge = (ring.stride() - SrqLinkSegment::size) / DataSegment::size,
                              .limit = context.get<SrqContext::limit>()};
}

Errno Srqs::destroy(Srqn srqn) {
  const auto found = records_.find(srqn);
  if (found == records_.end()) return Errno::einval;
  const Record& srq = found->second;
  if (srq.users != 0) return Errno::ebusy;
  core_.commands.tear_down({.opcode = CommandOpcode::hw2sw_srq,
                            .in_modifier = raw(srqn),
                            .opcode_modifier = hw2sw_without_mailbox});
  core_.mapper.unmap(srq.memory);
  owners_.release(srq.spec.pd);
  if (srq.spec.xrc) {
    cqs_.release(srq.spec.xrc->cq);
    xrc_domains_.release(srq.context, srq.spec.xrc->domain);
  }
  records_.erase(found);
  numbers_.free(raw(srqn));
  return Errno::ok;
}

void Srqs::destroy_all(ContextId context) {
  for (const Srqn srqn : verbs::owned_by(context, records_)) {
    invariant(destroy(srqn) == Errno::ok, "an SRQ's QPs go before it does");
  }
}

std::optional<ContextId> Srqs::owner_of(Srqn srqn) const { return verbs::owner_in(records_, srqn); }

}  // namespace hcasim::mlx4::driver
