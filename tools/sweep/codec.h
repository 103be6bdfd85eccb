#pragma once

#include <string>
#include <string_view>

#include "tools/sweep/records.h"

// How results cross a pipe, and lie in a journal. It is CBOR, which keeps every bit of a double and
// every byte of a string. The decoders throw if the bytes are not what they expect.
namespace hcasim::tools {

std::string encode(const scenarios::PointResult& result);
std::string encode(const JournalHeading& heading);
std::string encode(const PointRecord& record);

scenarios::PointResult decode_result(std::string_view bytes);
JournalHeading decode_heading(std::string_view bytes);
PointRecord decode_record(std::string_view bytes);

}  // namespace hcasim::tools
