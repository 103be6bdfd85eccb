#pragma once

#include <string>
#include <string_view>

#include "tools/sweep/records.h"

// How records lie in a journal: in CBOR, as results cross a pipe. The decoders throw if the bytes
// are not what they expect.
namespace hcasim::tools {

std::string encode(const JournalHeading& heading);
std::string encode(const PointRecord& record);

JournalHeading decode_heading(std::string_view bytes);
PointRecord decode_record(std::string_view bytes);

}  // namespace hcasim::tools
