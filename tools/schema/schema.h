#pragma once

#include <string>

namespace hcasim::tools::schema {

// The text of scenarios/scenario.schema.json, in draft-07.
std::string scenario_schema();

}  // namespace hcasim::tools::schema
