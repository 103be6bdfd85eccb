#include "tools/sweep/codec.h"

#include "tools/pool/stored_fields.h"

namespace hcasim::tools {

HCASIM_STORED_FIELDS(Recipe::File, path, bytes, folder)
HCASIM_STORED_FIELDS(Recipe::Assignment, text, option)
HCASIM_STORED_FIELDS(Recipe, build, scenarios, presets, assignments, every_cycle, no_check, pcap,
                     vcd, timeline, trace_window)
HCASIM_STORED_FIELDS(Shard, number, count)
HCASIM_STORED_FIELDS(JournalHeading, recipe, shard)
HCASIM_STORED_FIELDS(PointRecord, point, variant, result, cut_short, files)

std::string encode(const JournalHeading& heading) { return cbor_of(heading); }
std::string encode(const PointRecord& record) { return cbor_of(record); }

JournalHeading decode_heading(std::string_view bytes) { return parse_cbor(bytes); }
PointRecord decode_record(std::string_view bytes) { return parse_cbor(bytes); }

}  // namespace hcasim::tools
