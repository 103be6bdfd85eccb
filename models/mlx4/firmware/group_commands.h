#pragma once

#include "models/mlx4/firmware/command.h"

// The commands of the multicast group table.
namespace hcasim::mlx4 {

Reply mgid_hash(const Icm& icm, const Command& command);
Reply read_mcg(const Icm& icm, const Command& command);
Reply write_mcg(Icm& icm, const Command& command);

}  // namespace hcasim::mlx4
