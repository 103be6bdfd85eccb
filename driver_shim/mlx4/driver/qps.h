#pragma once

#include <cstdint>
#include <map>

#include "driver_shim/mlx4/driver/groups.h"
#include "driver_shim/mlx4/driver/port.h"
#include "driver_shim/mlx4/driver/qp_mailbox.h"
#include "driver_shim/mlx4/driver/srqs.h"

namespace hcasim::mlx4::driver {

// QPs of every kind. The card hears of one only when it leaves RESET.
class Qps {
 public:
  // What QPs use.
  struct Resources {
    Core& core;
    verbs::Owners& owners;
    Port& port;
    Groups& groups;
    Cqs& cqs;
    XrcDomains& xrc_domains;
    Srqs& srqs;
  };

  explicit Qps(const Resources& resources);

  Result<Qpn> create(const verbs::QpSpec& spec);
  Errno modify(Qpn qpn, const verbs::QpAttributes& change);
  Result<verbs::QpAttributes> query(Qpn qpn);
  Errno destroy(Qpn qpn);
  // Also detaches them from groups, and closes the shared ones.
  void destroy_all(ContextId context);

  Result<Qpn> create_xrc_receiver(ContextId context, Xrcd domain);
  Errno open_xrc_receiver(ContextId context, Xrcd domain, Qpn qpn);
  Errno close_xrc_receiver(ContextId context, Qpn qpn);

  Errno attach(Qpn qpn, const verbs::Gid& group, hca::Lid lid);
  Errno detach(Qpn qpn, const verbs::Gid& group, hca::Lid lid);

  // To each context that holds the event's QP, if that still exists.
  void tell_holders(const verbs::AsyncEvent& event) const;

 private:
  struct Record {
    QpFacts facts;
    QueueMemory memory;
    std::map<ContextId, std::uint32_t> holders;  // with their references; only XRC has several
  };

  bool is_valid(const verbs::QpSpec& spec) const;
  Result<Qpn> claim_number(verbs::QpRole role);
  Result<Qpn> make(verbs::QpSpec spec, ContextId holder, std::optional<Xrcd> domain);
  Errno check(const QpFacts& qp, const verbs::QpAttributes& change) const;
  Errno check(const verbs::Path& path) const;
  bool may_join(Qpn qpn, const verbs::Gid& group, hca::Lid lid) const;
  void let_go(ContextId context, Qpn qpn);
  void remove(Qpn qpn);

  Resources uses_;
  verbs::NumberAllocator numbers_;
  std::map<Qpn, Record> records_;
};

}  // namespace hcasim::mlx4::driver
