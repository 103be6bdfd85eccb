#pragma once

#include <optional>

#include "driver_shim/hosting/ucma/iwarp/transport.h"

namespace hcasim::hosting::ucma::iwarp {

class Endpoint final : public ucma::Endpoint {
 public:
  Endpoint(Transport& transport, const Terms& terms, Report report,
           const cm::Connection* request = nullptr);

  void describe(rdma_ucm_query_route_resp& route) const override;
  bool find_route() override { return peer().has_value(); }
  Result<verbs::QpAttributes> qp_attributes(verbs::QpState state) const override;

  Errno connect(const rdma_ucm_conn_param& parameters) override;
  Errno accept(const rdma_ucm_conn_param& parameters) override;
  Errno reject(ConstBytes private_data, std::uint8_t reason) override;
  Errno assume_established() override;
  Errno disconnect() override;
  Result<rdma_ucm_ud_param> join(const SocketAddress& /*group*/) override { return Errno::enosys; }
  void close() override;

  // The connection has entered a state.
  void on_change();

 private:
  void follow(const cm::Connection& connection);
  std::optional<verbs::Lid> peer() const;

  Transport& transport_;
  cm::Manager& manager_;
  const Terms& terms_;
  Report report_;
  const cm::Connection* connection_ = nullptr;
  std::optional<Network::Call> call_;
};

}  // namespace hcasim::hosting::ucma::iwarp
