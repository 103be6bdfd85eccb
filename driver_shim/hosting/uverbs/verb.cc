#include "driver_shim/hosting/uverbs/verb.h"

#include <array>

namespace hcasim::hosting {

sim::Names<Verb> names(Verb /*unused*/) {
  using enum Verb;
  static constexpr auto table = std::to_array<sim::Name<Verb>>({
      {open_device, "open_device"},
      {query_device, "query_device"},
      {query_port, "query_port"},
      {alloc_pd, "alloc_pd"},
      {dealloc_pd, "dealloc_pd"},
      {reg_mr, "reg_mr"},
      {rereg_mr, "rereg_mr"},
      {dereg_mr, "dereg_mr"},
      {alloc_mw, "alloc_mw"},
      {dealloc_mw, "dealloc_mw"},
      {create_comp_channel, "create_comp_channel"},
      {create_cq, "create_cq"},
      {resize_cq, "resize_cq"},
      {modify_cq, "modify_cq"},
      {destroy_cq, "destroy_cq"},
      {create_qp, "create_qp"},
      {open_qp, "open_qp"},
      {query_qp, "query_qp"},
      {modify_qp, "modify_qp"},
      {destroy_qp, "destroy_qp"},
      {attach_mcast, "attach_mcast"},
      {detach_mcast, "detach_mcast"},
      {create_srq, "create_srq"},
      {modify_srq, "modify_srq"},
      {query_srq, "query_srq"},
      {destroy_srq, "destroy_srq"},
      {open_xrcd, "open_xrcd"},
      {close_xrcd, "close_xrcd"},
  });
  return table;
}

}  // namespace hcasim::hosting
