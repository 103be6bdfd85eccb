#pragma once

#include "models/hca/key_entry.h"
#include "models/mthca/layouts/mpt.h"

namespace hcasim::mthca {

// Every entry is a region: no driver has ever made a window on these chips.
hca::KeyEntry decode_mpt(Chip chip, const MptEntry& mpt);
MptEntry encode_mpt(Chip chip, const hca::KeyEntry& entry);

}  // namespace hcasim::mthca
