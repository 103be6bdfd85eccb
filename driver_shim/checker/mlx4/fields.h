#pragma once

#include "driver_shim/checker/mlx4/segments.h"
#include "models/mlx4/layouts/registers.h"

// Descriptors and doorbells, field by field. The bytes may be garbage, or too few.
namespace hcasim::mlx4::inspection {

Fields describe_send(SendFormat format, ConstBytes bytes);
Fields describe_receive(ConstBytes bytes);
Fields describe_shared_receive(ConstBytes bytes);
// Of a 64-byte slot, the second half.
Fields describe_cqe(ConstBytes bytes);
Fields describe_arm(const CqDoorbell& doorbell, const CqDoorbellRecord& record);

}  // namespace hcasim::mlx4::inspection
