#pragma once

#include <rdma/ib_user_verbs.h>

#include <memory>
#include <optional>

#include "driver_shim/hosting/uverbs/call.h"
#include "driver_shim/hosting/uverbs/card.h"
#include "driver_shim/hosting/uverbs/events.h"
#include "driver_shim/hosting/uverbs/objects.h"

namespace hcasim::hosting::uverbs {

// An open /dev/infiniband/uverbsN: the write() commands of Linux's ib_uverbs, onto a driver.
class File final : public DeviceFile {
 public:
  explicit File(std::shared_ptr<Card> card);

  Errno write(Caller& caller, ConstBytes command) override;
  Result<BarWindow> map(Caller& caller, std::uint64_t offset, std::uint64_t length,
                        int protection) override;
  void release() override;
  tap::Context* tap(const Process& process) override;

 private:
  friend struct Command;

  // context.cc
  Errno get_context(Call& call, const ib_uverbs_get_context& request);
  Errno query_device(Call& call, const ib_uverbs_query_device& request);
  Errno query_device_ex(Call& call, const ib_uverbs_ex_query_device& request);
  Errno query_port(Call& call, const ib_uverbs_query_port& request);

  // memory.cc
  Errno alloc_pd(Call& call, const ib_uverbs_alloc_pd& request);
  Errno dealloc_pd(Call& call, const ib_uverbs_dealloc_pd& request);
  Errno reg_mr(Call& call, const ib_uverbs_reg_mr& request);
  Errno rereg_mr(Call& call, const ib_uverbs_rereg_mr& request);
  Errno dereg_mr(Call& call, const ib_uverbs_dereg_mr& request);
  Errno alloc_mw(Call& call, const ib_uverbs_alloc_mw& request);
  Errno dealloc_mw(Call& call, const ib_uverbs_dealloc_mw& request);

  // cqs.cc
  Errno create_comp_channel(Call& call, const ib_uverbs_create_comp_channel& request);
  Errno create_cq(Call& call, const ib_uverbs_create_cq& request);
  Errno create_cq_ex(Call& call, const ib_uverbs_ex_create_cq& request);
  Errno resize_cq(Call& call, const ib_uverbs_resize_cq& request);
  Errno modify_cq(Call& call, const ib_uverbs_ex_modify_cq& request);
  Errno destroy_cq(Call& call, const ib_uverbs_destroy_cq& request);

  // create_qp.cc
  Errno create_qp(Call& call, const ib_uverbs_create_qp& request);
  Errno create_qp_ex(Call& call, const ib_uverbs_ex_create_qp& request);
  Errno open_qp(Call& call, const ib_uverbs_open_qp& request);
  Result<verbs::QpSpec> spec_of(const ib_uverbs_ex_create_qp& request);
  Errno add_qp(Call& call, const QpObject& qp, std::uint64_t user_handle,
               const verbs::QpSpec* spec = nullptr);

  // qps.cc
  Errno query_qp(Call& call, const ib_uverbs_query_qp& request);
  Errno modify_qp(Call& call, const ib_uverbs_modify_qp& request);
  Errno modify_qp_ex(Call& call, const ib_uverbs_ex_modify_qp& request);
  Errno destroy_qp(Call& call, const ib_uverbs_destroy_qp& request);
  Errno attach_mcast(Call& call, const ib_uverbs_attach_mcast& request);
  Errno detach_mcast(Call& call, const ib_uverbs_detach_mcast& request);

  // srqs.cc
  Errno create_srq(Call& call, const ib_uverbs_create_srq& request);
  Errno create_xsrq(Call& call, const ib_uverbs_create_xsrq& request);
  Errno modify_srq(Call& call, const ib_uverbs_modify_srq& request);
  Errno query_srq(Call& call, const ib_uverbs_query_srq& request);
  Errno destroy_srq(Call& call, const ib_uverbs_destroy_srq& request);
  Errno open_xrcd(Call& call, const ib_uverbs_open_xrcd& request);
  Errno close_xrcd(Call& call, const ib_uverbs_close_xrcd& request);

  verbs::ContextId context() const { return context_.value().id; }

  std::shared_ptr<Card> card_;
  verbs::Driver& driver_;
  std::unique_ptr<ProviderAbi> abi_;
  std::shared_ptr<Process> owner_;  // whose memory the context pins
  std::optional<verbs::ContextInfo> context_;
  std::optional<tap::Context> tap_;
  Objects objects_;
  Regions regions_;
  Events events_;
};

}  // namespace hcasim::hosting::uverbs
