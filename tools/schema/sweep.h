#pragma once

#include "tools/schema/values.h"

// What a sweep does to the schema.
namespace hcasim::tools::schema {

// Of the `sweep` section: each path that is known takes a list of what its key takes.
Json sweep_schema();

// A sweep can supply any key, so the definitions require none. These conditions, which apply to a
// whole scenario, require the keys that its sweep does not reach.
Json needed_key_rules();
// What those refer to.
Json needed_key_definitions();

}  // namespace hcasim::tools::schema
