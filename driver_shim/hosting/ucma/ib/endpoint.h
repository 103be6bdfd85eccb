#pragma once

#include "driver_shim/hosting/ucma/ib/transport.h"

namespace hcasim::hosting::ucma::ib {

class Endpoint final : public ucma::Endpoint {
 public:
  Endpoint(Transport& transport, const Terms& terms, Report report,
           const cm::Connection* request = nullptr);

  void describe(rdma_ucm_query_route_resp& route) const override;
  bool find_route() override;
  Result<verbs::QpAttributes> qp_attributes(verbs::QpState state) const override;

  Errno connect(const rdma_ucm_conn_param& parameters) override;
  Errno accept(const rdma_ucm_conn_param& parameters) override;
  Errno reject(ConstBytes private_data, std::uint8_t reason) override;
  Errno assume_established() override;
  Errno disconnect() override;
  Result<rdma_ucm_ud_param> join(const SocketAddress& group) override;
  void close() override;

  // The connection has entered a state, or entered it again because the peer repeated itself.
  void on_change();

 private:
  void follow(const cm::Connection& connection);
  const Port* peer() const;
  std::uint32_t qkey() const;
  verbs::ConnectionSettings qp_settings() const;

  Transport& transport_;
  cm::Manager& manager_;
  const Terms& terms_;
  Report report_;
  bool has_route_ = false;
  const cm::Connection* connection_ = nullptr;
  cm::State known_state_{};  // to the program
};

}  // namespace hcasim::hosting::ucma::ib
