#pragma once

#include "driver_shim/checker/mlx4/segments.h"
#include "models/mlx4/layouts/cqe.h"

// What descriptors say, in the terms of the verbs.
namespace hcasim::mlx4::inspection {

// Fills in a WQE from its bytes, whose anatomy has no flaw.
void interpret_send(SendFormat format, const SendAnatomy& anatomy, checker::Wqe& wqe);

// As far as the key that ends a list.
verbs::SgeList scatter_list_in(ConstBytes bytes);

// All but the queue and the slot. The source is defined only for a datagram.
checker::Cqe interpret_cqe(const Cqe& cqe, bool is_datagram, bool timestamps);

}  // namespace hcasim::mlx4::inspection
