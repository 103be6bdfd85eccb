#pragma once

#include "driver_shim/hosting/server/file_table.h"

namespace hcasim::hosting {

// Sends a program's captured stores to the cards, in order, from a sim::Thread that pays for them.
// `stores` holds protocol::Stores. One to a place that is not mapped is dropped, with EFAULT.
verbs::Errno forward_stores(const FileTable& files, ConstBytes stores);

}  // namespace hcasim::hosting
