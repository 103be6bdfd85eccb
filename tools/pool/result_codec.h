#pragma once

#include <string>
#include <string_view>

#include "scenarios/engine/results.h"

// How a result crosses a pipe. It is CBOR, which keeps every bit of a double and every byte of a
// string.
namespace hcasim::tools {

std::string encode(const scenarios::PointResult& result);
// Throws if the bytes are not what it expects.
scenarios::PointResult decode_result(std::string_view bytes);

}  // namespace hcasim::tools
