#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "driver_shim/mlx4/driver/core.h"
#include "driver_shim/mlx4/driver/management.h"

namespace hcasim::mlx4::driver {

// Queries of the card's one port. Any other number gives EINVAL.
class Port {
 public:
  explicit Port(Core& core) : core_{core} {}

  Result<verbs::PortAttributes> attributes(std::uint8_t port);
  Result<verbs::Gid> gid(std::uint8_t port, std::uint32_t index);
  Result<std::uint16_t> pkey(std::uint8_t port, std::uint32_t index);
  Result<verbs::PortCounters> counters(std::uint8_t port);

 private:
  Result<std::uint8_t> speed(const PortInfo& info);
  // No subnet manager changes the tables, so each block is asked for once.
  Result<Mad> remembered(SubnetAttribute attribute, std::uint32_t modifier);

  Core& core_;
  std::map<std::pair<SubnetAttribute, std::uint32_t>, Mad> answers_;
};

}  // namespace hcasim::mlx4::driver
