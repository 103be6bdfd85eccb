#include "fabric/pcap_writer.h"

#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <chrono>
#include <system_error>
#include <utility>

#include "fabric/ib/crc.h"
#include "fabric/ib/framing.h"
#include "fabric/iwarp/checksums.h"
#include "sim/layout.h"

namespace hcasim::fabric {
namespace {

// A pcap file may have either byte order. This one is big-endian.
struct FileHeader : sim::Layout<FileHeader, 24> {
  using magic = Bits<std::uint32_t, 0>;
  using major_version = Half<std::uint16_t, 4>;
  using minor_version = Half<std::uint16_t, 6>;
  using snap_length = Bits<std::uint32_t, 16>;
  using link_type = Bits<std::uint32_t, 20>;
};

struct RecordHeader : sim::Layout<RecordHeader, 16> {
  using seconds = Bits<std::int64_t, 0>;
  using nanoseconds = Bits<std::int64_t, 4>;
  using captured_length = Bits<std::size_t, 8>;
  using original_length = Bits<std::size_t, 12>;
};

// Endace's Extensible Record Format, the wrapping in which Wireshark accepts InfiniBand.
struct ErfHeader : sim::Layout<ErfHeader, 16> {
  using timestamp = Quad<std::uint64_t, 0>;  // little-endian seconds, in 32.32 fixed point
  using type = Byte<std::uint8_t, 8>;
  using varying_length = Byte<bool, 9, 2, 2>;
  using receive_error = Byte<bool, 9, 4, 4>;
  using record_length = Half<std::size_t, 10>;
  using wire_length = Half<std::size_t, 14>;
};

constexpr std::uint32_t nanosecond_magic = 0xa1b2'3c4d;
constexpr std::uint32_t link_type_ethernet = 1;
constexpr std::uint32_t link_type_erf = 197;
constexpr std::uint8_t erf_type_infiniband = 21;
constexpr std::int64_t nanoseconds_per_second = std::nano::den;

FileHeader file_header(LinkKind link) {
  FileHeader header;
  header.set<FileHeader::magic>(nanosecond_magic);
  header.set<FileHeader::major_version>(2);
  header.set<FileHeader::minor_version>(4);
  header.set<FileHeader::snap_length>(0xffff);
  header.set<FileHeader::link_type>(is_ethernet(link) ? link_type_ethernet : link_type_erf);
  return header;
}

RecordHeader record_header(std::int64_t nanoseconds, std::size_t size) {
  RecordHeader header;
  header.set<RecordHeader::seconds>(nanoseconds / nanoseconds_per_second);
  header.set<RecordHeader::nanoseconds>(nanoseconds % nanoseconds_per_second);
  header.set<RecordHeader::captured_length>(size);
  header.set<RecordHeader::original_length>(size);
  return header;
}

ErfHeader erf_header(std::int64_t nanoseconds, std::size_t packet_size, bool corrupt) {
  const std::uint64_t seconds = nanoseconds / nanoseconds_per_second;
  const std::uint64_t fraction =
      divide_up(nanoseconds % nanoseconds_per_second << 32, nanoseconds_per_second);
  ErfHeader header;
  header.set<ErfHeader::timestamp>(boost::endian::endian_reverse(seconds << 32 | fraction));
  header.set<ErfHeader::type>(erf_type_infiniband);
  header.set<ErfHeader::varying_length>(true);
  header.set<ErfHeader::receive_error>(corrupt);
  header.set<ErfHeader::record_length>(ErfHeader::size + packet_size);
  header.set<ErfHeader::wire_length>(packet_size);
  return header;
}

}  // namespace

PcapWriter::PcapWriter(std::filesystem::path path, Network& network)
    : path_{std::move(path)}, file_{path_, std::ios::binary} {
  note_failure();
  throw_if_failed();
  put(file_header(network.config().link).bytes);
  network.sent().attach([this](const PacketSent& event) { record(event); });
}

void PcapWriter::record(const PacketSent& sent) {
  if (!file_.is_open() || error_ != 0) return;
  const std::int64_t nanoseconds = std::chrono::floor<std::chrono::nanoseconds>(sent.time).count();
  const bool corrupt = sent.mishap == Mishap::corrupt;
  if (sent.packet.protocol == Protocol::infiniband) {
    return record_infiniband(sent.packet, nanoseconds, corrupt);
  }
  const std::vector<std::uint8_t> frame = iwarp::wire_bytes(sent.packet, corrupt);
  put(record_header(nanoseconds, frame.size()).bytes);
  put(frame);
}

void PcapWriter::record_infiniband(const Packet& packet, std::int64_t nanoseconds, bool corrupt) {
  std::vector<std::uint8_t> bytes = ib::wire_bytes(packet);
  // One wrong bit in the ICRC fails both CRCs, and leaves the packet readable.
  if (corrupt) bytes[ib::packet_size(packet) - 1] ^= 1;
  put(record_header(nanoseconds, ErfHeader::size + bytes.size()).bytes);
  put(erf_header(nanoseconds, bytes.size(), corrupt).bytes);
  put(bytes);
}

void PcapWriter::close() {
  if (file_.is_open()) file_.close();
  note_failure();
  throw_if_failed();
}

void PcapWriter::put(ConstBytes bytes) {
  file_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  note_failure();
}

void PcapWriter::note_failure() {
  if (file_.fail() && error_ == 0) error_ = errno != 0 ? errno : EIO;
}

void PcapWriter::throw_if_failed() const {
  if (error_ == 0) return;
  throw std::system_error{error_, std::generic_category(), "cannot write " + path_.string()};
}

}  // namespace hcasim::fabric
