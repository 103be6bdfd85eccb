#pragma once

#include "fabric/config.h"
#include "models/hca/counters.h"
#include "models/mlx4/layouts/mad.h"

namespace hcasim::mlx4 {

struct PortStatus {
  hca::Lid lid;
  fabric::LinkKind link;
  bool active;
  const hca::Counters& counters;
};

// The card's subnet and performance management agents. They answer only Get.
Mad answer_mad(Mad request, const PortStatus& port);

}  // namespace hcasim::mlx4
