#include "tools/pool/result_codec.h"

#include "tools/pool/stored_fields.h"

namespace hcasim::tools {

std::string encode(const scenarios::PointResult& result) { return cbor_of(result); }

scenarios::PointResult decode_result(std::string_view bytes) { return parse_cbor(bytes); }

}  // namespace hcasim::tools
