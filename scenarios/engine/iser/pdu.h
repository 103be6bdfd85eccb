#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "models/hca/types.h"
#include "sim/layout.h"

// What travels in an iSER Send: the iSER header (RFC 7145), the iSCSI basic header segment
// (RFC 7143), and then any data.
namespace hcasim::scenarios::iser {

inline constexpr std::uint16_t port = 3260;
inline constexpr std::uint32_t block_bytes = 512;

// The initiator task tag, which pairs a response with its command.
enum class Itt : std::uint32_t {};

// Memory that the initiator lets the target reach.
struct Advertisement {
  hca::Key stag{};
  std::uint64_t address = 0;
};

struct IserHeader : sim::Layout<IserHeader, 28> {
  enum class Opcode : std::uint8_t { iscsi_control = 1, hello = 2, hello_reply = 3 };
  using opcode = Byte<Opcode, 0, 7, 4>;
  using write_stag_valid = Byte<bool, 0, 3, 3>;
  using read_stag_valid = Byte<bool, 0, 2, 2>;
  using write_stag = Bits<hca::Key, 4>;
  using write_va = Quad<std::uint64_t, 8>;
  using read_stag = Bits<hca::Key, 16>;
  using read_va = Quad<std::uint64_t, 20>;
};

enum class IscsiOpcode : std::uint8_t {
  scsi_command = 0x01,
  login_request = 0x03,
  scsi_response = 0x21,
  login_response = 0x23,
};

// The fields that every PDU has.
struct BasicHeader : sim::Layout<BasicHeader, 48> {
  using immediate = Byte<bool, 0, 6, 6>;
  using opcode = Byte<IscsiOpcode, 0, 5, 0>;
  using data_segment_length = Bits<std::uint32_t, 4, 23, 0>;
  using itt = Bits<Itt, 16>;
};

// A login request or response. The two differ only in what they call their sequence numbers.
struct LoginHeader : sim::Layout<LoginHeader, 48> {
  enum class Phase : std::uint8_t { security = 0, operational = 1, full_feature = 3 };
  using transit = Byte<bool, 1, 7, 7>;
  using current_stage = Byte<Phase, 1, 3, 2>;
  using next_stage = Byte<Phase, 1, 1, 0>;
  using isid = Quad<std::uint64_t, 8, 63, 16>;
  using tsih = Half<std::uint16_t, 14>;
  using cmd_sn = Bits<std::uint32_t, 24>;
  using stat_sn = Bits<std::uint32_t, 24>;
  using exp_cmd_sn = Bits<std::uint32_t, 28>;
  using max_cmd_sn = Bits<std::uint32_t, 32>;
};

enum class ScsiOpcode : std::uint8_t {
  read_10 = 0x28,
  write_10 = 0x2a,
  read_16 = 0x88,
  write_16 = 0x8a,
};

struct CommandHeader : sim::Layout<CommandHeader, 48> {
  enum class Attribute : std::uint8_t { untagged = 0, simple = 1 };
  using final = Byte<bool, 1, 7, 7>;
  using read = Byte<bool, 1, 6, 6>;
  using write = Byte<bool, 1, 5, 5>;
  using attribute = Byte<Attribute, 1, 2, 0>;
  using expected_length = Bits<std::uint32_t, 20>;
  using cmd_sn = Bits<std::uint32_t, 24>;
  using exp_stat_sn = Bits<std::uint32_t, 28>;

  // The command descriptor block, in its 10-byte and 16-byte forms.
  using scsi_opcode = Byte<ScsiOpcode, 32>;
  using lba_10 = Bits<std::uint64_t, 34>;
  using blocks_10 = Half<std::uint32_t, 39>;
  using lba_16 = Quad<std::uint64_t, 34>;
  using blocks_16 = Bits<std::uint32_t, 42>;
};

enum class ScsiStatus : std::uint8_t { good = 0, check_condition = 2 };

struct ResponseHeader : sim::Layout<ResponseHeader, 48> {
  using final = Byte<bool, 1, 7, 7>;
  using status = Byte<ScsiStatus, 3>;
  using stat_sn = Bits<std::uint32_t, 24>;
  using exp_cmd_sn = Bits<std::uint32_t, 28>;
  using max_cmd_sn = Bits<std::uint32_t, 32>;
};

inline constexpr std::uint32_t headers_bytes = IserHeader::size + BasicHeader::size;
using Headers = std::array<std::uint8_t, headers_bytes>;

enum class Direction : std::uint8_t { read, write };

struct Command {
  Itt itt{};
  Direction direction = Direction::read;
  std::uint64_t lba = 0;
  std::uint32_t length = 0;
  std::uint32_t immediate_bytes = 0;
  // For a write, the address is that of the first byte after the immediate data.
  std::optional<Advertisement> buffer;
  std::uint32_t cmd_sn = 0;
  std::uint32_t exp_stat_sn = 0;
};

// What the target says of the session in every PDU.
struct SequenceNumbers {
  std::uint32_t stat_sn = 0;
  std::uint32_t exp_cmd_sn = 0;
  std::uint32_t max_cmd_sn = 0;
};

struct Response {
  Itt itt{};
  ScsiStatus status = ScsiStatus::good;
  SequenceNumbers numbers;
};

Headers encode(const Command& command);
Headers encode(const Response& response);
// Each is empty if the headers hold anything else.
std::optional<Command> decode_command(const Headers& headers);
std::optional<Response> decode_response(const Headers& headers);

// One exchange takes the session to its full feature phase. It settles how much data a write
// may carry in its command.
inline constexpr std::uint32_t max_login_bytes = headers_bytes + 8 * KiB;
inline constexpr std::uint32_t first_cmd_sn = 1;
inline constexpr std::uint32_t first_stat_sn = 0;
std::vector<std::uint8_t> encode_login_request(std::uint32_t immediate_bytes);
std::vector<std::uint8_t> encode_login_response(std::uint32_t immediate_bytes,
                                                SequenceNumbers numbers);
// The immediate bytes that the PDU offers or grants. Empty unless it is a login with this opcode.
std::optional<std::uint32_t> decode_login(ConstBytes pdu, IscsiOpcode opcode);

}  // namespace hcasim::scenarios::iser
