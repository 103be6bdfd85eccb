#pragma once

#include <nlohmann/json.hpp>

#include "tools/report/sensitivity.h"

namespace hcasim::tools {

// The `sensitivity` of results.json, which docs/sensitivity.md describes.
nlohmann::ordered_json sensitivity_json(const Sensitivity& sensitivity);

}  // namespace hcasim::tools
