#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "driver_shim/mlx4/driver/cqs.h"

namespace hcasim::mlx4::driver {

// XRC domains, which contexts share.
class XrcDomains {
 public:
  XrcDomains(host::SimulatedAddressSpace& own_memory, Core& core, verbs::Owners& owners, Cqs& cqs);

  Result<Xrcd> alloc(ContextId context);
  Errno open(ContextId context, Xrcd domain);
  Errno close(ContextId context, Xrcd domain);
  void close_all(ContextId context);

  bool is_open(ContextId context, Xrcd domain) const;
  // For a context's SRQs and receiving QPs in a domain that it has open.
  void hold(ContextId context, Xrcd domain) { ++records_.at(domain).shares.at(context).users; }
  void release(ContextId context, Xrcd domain) { --records_.at(domain).shares.at(context).users; }

  // A receiving QP outlives the program that made it, so the PD, CQ and send queue that every QP
  // must name are the driver's own. Nothing is ever posted or completed there.
  verbs::QpSpec receiver_spec(Xrcd domain) const;

 private:
  struct Share {
    std::uint32_t references = 0;
    std::uint32_t users = 0;
  };

  struct Record {
    Pd pd{};
    Cqn cq{};
    host::VirtualAddress pages{};  // the CQ, its doorbell record and the send queue
    std::map<ContextId, Share> shares;
  };

  Result<Record> furnish();
  void leave(ContextId context, Xrcd domain);

  host::SimulatedAddressSpace& own_memory_;
  Core& core_;
  verbs::Owners& owners_;
  Cqs& cqs_;
  verbs::NumberAllocator numbers_;
  std::optional<ContextId> own_context_;
  std::map<Xrcd, Record> records_;
};

}  // namespace hcasim::mlx4::driver
