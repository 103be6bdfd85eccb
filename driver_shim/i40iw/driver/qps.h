#pragma once

#include <map>
#include <optional>

#include "driver_shim/i40iw/driver/cqs.h"

namespace hcasim::i40iw::driver {

// An iWARP QP is idle until it is given a connection, and in error once that has ended.
class Qps {
 public:
  Qps(Core& core, Cqs& cqs);

  Result<Qpn> create(const verbs::QpSpec& spec);
  Errno modify(Qpn qpn, const verbs::QpAttributes& change);
  Errno recycle(Qpn qpn);
  Errno flush_again(Qpn qpn, hca::WorkQueue queue);
  Result<verbs::QpAttributes> query(Qpn qpn) const;
  Errno destroy(Qpn qpn);
  void destroy_all(ContextId context);

  std::optional<ContextId> owner_of(Qpn qpn) const { return verbs::owner_in(records_, qpn); }

 private:
  struct Record {
    ContextId context;
    QueueBuffer buffer;
    hca::QpContext settings;
    // What the program last asked for. The card knows only that the QP is idle, or in error.
    // A new QP is idle, which the verbs call INIT.
    hca::QpState asked = hca::QpState::init;
    bool stopped = false;  // by the program
  };

  Errno check(const verbs::QpSpec& spec) const;
  hca::CommandStatus make_idle(Qpn qpn, const Record& record);
  Errno move(Qpn qpn, Record& record, hca::QpState to);

  Core& core_;
  Cqs& cqs_;
  verbs::NumberAllocator numbers_;
  std::map<Qpn, Record> records_;
};

}  // namespace hcasim::i40iw::driver
