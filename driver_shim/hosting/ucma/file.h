#pragma once

#include <memory>

#include "driver_shim/hosting/device_file.h"
#include "driver_shim/hosting/ucma/registry.h"

namespace hcasim::hosting::ucma {

// An open /dev/infiniband/rdma_cm: the write() commands of Linux's rdma_ucm.
//
// It lacks the four commands that came with AF_IB addresses. librdmacm tries one of them when it
// starts, and then keeps to the older forms.
class File final : public DeviceFile {
 public:
  File(std::shared_ptr<Registry> registry, FileServices& services)
      : registry_{std::move(registry)}, services_{services}, events_{services} {}

  Errno write(Caller& caller, ConstBytes command) override;
  void release() override { registry_->destroy_all_of(events_); }

 private:
  class Call;

  Errno run(std::uint32_t command, const Call& call);
  Result<Id*> find(std::uint32_t number) const;
  // For the commands that name an ID of this file's.
  template <typename Command, typename Action>
  Errno with_id(const Call& call, Action action);
  template <typename Command, typename Action>
  Errno with_endpoint(const Call& call, Action action);

  Errno create_id(const Call& call);
  Errno destroy_id(const Call& call);
  Errno migrate_id(const Call& call);
  Errno get_event(const Call& call);
  Errno set_option(const Call& call);

  // In connecting.cc.
  Errno bind(const Call& call);
  Errno resolve_address(const Call& call);
  Errno resolve_route(const Call& call);
  Errno query_route(const Call& call);
  Errno listen(const Call& call);
  Errno connect(const Call& call);
  Errno accept(const Call& call);
  Errno reject(const Call& call);
  Errno notify(const Call& call);
  Errno disconnect(const Call& call);
  Errno init_qp_attr(const Call& call);
  Errno join(const Call& call);
  Errno leave(const Call& call);

  std::shared_ptr<Registry> registry_;
  FileServices& services_;
  EventQueue events_;
};

}  // namespace hcasim::hosting::ucma
