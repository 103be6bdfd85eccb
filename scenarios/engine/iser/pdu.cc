#include "scenarios/engine/iser/pdu.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

namespace hcasim::scenarios::iser {
namespace {

using namespace std::string_view_literals;

IserHeader control_header() {
  IserHeader header;
  header.set<IserHeader::opcode>(IserHeader::Opcode::iscsi_control);
  return header;
}

ConstBytes iscsi_part(ConstBytes pdu) { return pdu.subspan(IserHeader::size); }

bool holds(ConstBytes pdu, IscsiOpcode opcode) {
  return pdu.size() >= headers_bytes &&
         IserHeader::from(pdu).get<IserHeader::opcode>() == IserHeader::Opcode::iscsi_control &&
         BasicHeader::from(iscsi_part(pdu)).get<BasicHeader::opcode>() == opcode;
}

// Puts the fields that every PDU has into `specific`, and the iSER header before it.
Headers assemble(const IserHeader& iser, ConstBytes specific, IscsiOpcode opcode, Itt itt,
                 std::uint32_t data_bytes) {
  auto basic = BasicHeader::from(specific);
  basic.set<BasicHeader::immediate>(opcode == IscsiOpcode::login_request);
  basic.set<BasicHeader::opcode>(opcode);
  basic.set<BasicHeader::data_segment_length>(data_bytes);
  basic.set<BasicHeader::itt>(itt);
  Headers headers{};
  basic.store(iser.store(headers));
  return headers;
}

IserHeader advertise(const Command& command) {
  IserHeader header = control_header();
  if (!command.buffer) return header;
  if (command.direction == Direction::read) {
    header.set<IserHeader::read_stag_valid>(true);
    header.set<IserHeader::read_stag>(command.buffer->stag);
    header.set<IserHeader::read_va>(command.buffer->address);
  } else {
    header.set<IserHeader::write_stag_valid>(true);
    header.set<IserHeader::write_stag>(command.buffer->stag);
    header.set<IserHeader::write_va>(command.buffer->address);
  }
  return header;
}

// The read STag comes first, as it does when Linux's target picks the key to invalidate.
std::optional<Advertisement> advertised(const IserHeader& header) {
  if (header.get<IserHeader::read_stag_valid>()) {
    return Advertisement{header.get<IserHeader::read_stag>(), header.get<IserHeader::read_va>()};
  }
  if (header.get<IserHeader::write_stag_valid>()) {
    return Advertisement{header.get<IserHeader::write_stag>(), header.get<IserHeader::write_va>()};
  }
  return std::nullopt;
}

void set_cdb(CommandHeader& header, const Command& command) {
  using H = CommandHeader;
  const bool reads = command.direction == Direction::read;
  const std::uint32_t blocks = divide_up(command.length, block_bytes);
  if (command.lba <= H::lba_10::max && blocks <= H::blocks_10::max) {
    header.set<H::scsi_opcode>(reads ? ScsiOpcode::read_10 : ScsiOpcode::write_10);
    header.set<H::lba_10>(command.lba);
    header.set<H::blocks_10>(blocks);
  } else {
    header.set<H::scsi_opcode>(reads ? ScsiOpcode::read_16 : ScsiOpcode::write_16);
    header.set<H::lba_16>(command.lba);
    header.set<H::blocks_16>(blocks);
  }
}

std::optional<std::uint64_t> lba_of(const CommandHeader& header) {
  switch (header.get<CommandHeader::scsi_opcode>()) {
    case ScsiOpcode::read_10:
    case ScsiOpcode::write_10: return header.get<CommandHeader::lba_10>();
    case ScsiOpcode::read_16:
    case ScsiOpcode::write_16: return header.get<CommandHeader::lba_16>();
  }
  return std::nullopt;
}

// Login text is a list of key=value pairs, each ended by a zero byte.
std::string operational_keys(std::uint32_t immediate_bytes) {
  const std::uint32_t segment = immediate_bytes == 0 ? 8 * KiB : immediate_bytes;
  return fmt::format(
      "HeaderDigest=None{0}DataDigest=None{0}RDMAExtensions=Yes{0}InitialR2T=Yes{0}"
      "ImmediateData={1}{0}FirstBurstLength={2}{0}TargetRecvDataSegmentLength={3}{0}",
      '\0', immediate_bytes == 0 ? "No" : "Yes", std::max(segment, 64 * KiB), segment);
}

std::string_view value_of(std::string_view text, std::string_view key) {
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, text.find('\0'));
    const std::size_t equals = pair.find('=');
    if (equals != std::string_view::npos && pair.substr(0, equals) == key) {
      return pair.substr(equals + 1);
    }
    text.remove_prefix(std::min(pair.size() + 1, text.size()));
  }
  return {};
}

std::uint32_t number_of(std::string_view text, std::string_view key) {
  const std::string_view value = value_of(text, key);
  std::uint32_t number = 0;
  std::from_chars(value.data(), value.data() + value.size(), number);
  return number;
}

std::vector<std::uint8_t> login_pdu(LoginHeader login, IscsiOpcode opcode, std::string_view text) {
  constexpr std::uint64_t isid = 0x8000'0000'0001;  // of the "random" type, which needs no OUI
  login.set<LoginHeader::transit>(true);
  login.set<LoginHeader::current_stage>(LoginHeader::Phase::operational);
  login.set<LoginHeader::next_stage>(LoginHeader::Phase::full_feature);
  login.set<LoginHeader::isid>(isid);
  const auto length = static_cast<std::uint32_t>(text.size());
  const Headers headers = assemble(control_header(), login.bytes, opcode, Itt{0}, length);
  std::vector<std::uint8_t> pdu(headers_bytes + round_up(length, 4));
  std::ranges::copy(text, std::ranges::copy(headers, pdu.begin()).out);
  return pdu;
}

}  // namespace

Headers encode(const Command& command) {
  CommandHeader header;
  header.set<CommandHeader::final>(true);
  header.set<CommandHeader::read>(command.direction == Direction::read);
  header.set<CommandHeader::write>(command.direction == Direction::write);
  header.set<CommandHeader::attribute>(CommandHeader::Attribute::simple);
  header.set<CommandHeader::expected_length>(command.length);
  header.set<CommandHeader::cmd_sn>(command.cmd_sn);
  header.set<CommandHeader::exp_stat_sn>(command.exp_stat_sn);
  set_cdb(header, command);
  return assemble(advertise(command), header.bytes, IscsiOpcode::scsi_command, command.itt,
                  command.immediate_bytes);
}

Headers encode(const Response& response) {
  ResponseHeader header;
  header.set<ResponseHeader::final>(true);
  header.set<ResponseHeader::status>(response.status);
  header.set<ResponseHeader::stat_sn>(response.numbers.stat_sn);
  header.set<ResponseHeader::exp_cmd_sn>(response.numbers.exp_cmd_sn);
  header.set<ResponseHeader::max_cmd_sn>(response.numbers.max_cmd_sn);
  return assemble(control_header(), header.bytes, IscsiOpcode::scsi_response, response.itt, 0);
}

std::optional<Command> decode_command(const Headers& headers) {
  if (!holds(headers, IscsiOpcode::scsi_command)) return std::nullopt;
  const auto basic = BasicHeader::from(iscsi_part(headers));
  const auto header = CommandHeader::from(iscsi_part(headers));
  const std::optional<std::uint64_t> lba = lba_of(header);
  if (!lba) return std::nullopt;
  return Command{
      .itt = basic.get<BasicHeader::itt>(),
      .direction = header.get<CommandHeader::write>() ? Direction::write : Direction::read,
      .lba = *lba,
      .length = header.get<CommandHeader::expected_length>(),
      .immediate_bytes = basic.get<BasicHeader::data_segment_length>(),
      .buffer = advertised(IserHeader::from(headers)),
      .cmd_sn = header.get<CommandHeader::cmd_sn>(),
      .exp_stat_sn = header.get<CommandHeader::exp_stat_sn>()};
}

std::optional<Response> decode_response(const Headers& headers) {
  if (!holds(headers, IscsiOpcode::scsi_response)) return std::nullopt;
  const auto header = ResponseHeader::from(iscsi_part(headers));
  return Response{.itt = BasicHeader::from(iscsi_part(headers)).get<BasicHeader::itt>(),
                  .status = header.get<ResponseHeader::status>(),
                  .numbers = {.stat_sn = header.get<ResponseHeader::stat_sn>(),
                              .exp_cmd_sn = header.get<ResponseHeader::exp_cmd_sn>(),
                              .max_cmd_sn = header.get<ResponseHeader::max_cmd_sn>()}};
}

std::vector<std::uint8_t> encode_login_request(std::uint32_t immediate_bytes) {
  constexpr std::string_view names =
      "InitiatorName=iqn.2000-01.com.example:initiator\0"
      "TargetName=iqn.2000-01.com.example:target\0"
      "SessionType=Normal\0"sv;
  LoginHeader login;
  login.set<LoginHeader::cmd_sn>(first_cmd_sn);
  return login_pdu(login, IscsiOpcode::login_request,
                   std::string{names} + operational_keys(immediate_bytes));
}

std::vector<std::uint8_t> encode_login_response(std::uint32_t immediate_bytes,
                                                SequenceNumbers numbers) {
  LoginHeader login;
  login.set<LoginHeader::tsih>(1);
  login.set<LoginHeader::stat_sn>(numbers.stat_sn);
  login.set<LoginHeader::exp_cmd_sn>(numbers.exp_cmd_sn);
  login.set<LoginHeader::max_cmd_sn>(numbers.max_cmd_sn);
  return login_pdu(login, IscsiOpcode::login_response, operational_keys(immediate_bytes));
}

std::optional<std::uint32_t> decode_login(ConstBytes pdu, IscsiOpcode opcode) {
  if (!holds(pdu, opcode)) return std::nullopt;
  const std::string text(pdu.begin() + headers_bytes, pdu.end());
  if (value_of(text, "ImmediateData") != "Yes") return 0;
  return std::min(number_of(text, "FirstBurstLength"),
                  number_of(text, "TargetRecvDataSegmentLength"));
}

}  // namespace hcasim::scenarios::iser
