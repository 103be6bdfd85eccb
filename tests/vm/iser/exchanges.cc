#include "tests/vm/iser/exchanges.h"

#include <fmt/format.h>

#include "models/hca/types.h"

namespace hcasim::test::iser {
namespace {

bool share_doorbell(const Row& one, const Row& other) {
  return one.at("node") == other.at("node") && one.at("doorbell") == other.at("doorbell");
}

hca::Key parse_key(const std::string& hex) {
  return hca::Key{static_cast<std::uint32_t>(std::stoul(hex, nullptr, 16))};
}

class KeyRoles {
 public:
  KeyRoles(const Exchange& exchange, const Exchange& previous) {
    for (const Row& request : previous) {
      if (request.at("opcode") != "fast_reg") continue;
      const hca::Key key = parse_key(request.at("key"));
      roles_[key] = "the previous key";
      roles_[hca::with_next_tag(key)] = "the next key";
    }
    for (const Row& request : exchange) {
      if (!request.at("opcode").starts_with("send")) continue;
      roles_[parse_key(split(request.at("lkeys"), '+').at(0))] = "the headers' lkey";
    }
  }

  std::string of(const std::string& hex) const {
    const auto found = roles_.find(parse_key(hex));
    return found == roles_.end() ? "another key" : found->second;
  }

 private:
  std::map<hca::Key, std::string> roles_;
};

std::string describe_request(const Row& request, const KeyRoles& roles) {
  std::string text = "  " + request.at("opcode");
  for (const char* column : {"flags", "access", "page_bytes", "region_bytes"}) {
    if (!request.at(column).empty()) text += fmt::format(", {} {}", column, request.at(column));
  }
  if (!request.at("key").empty()) text += ", " + roles.of(request.at("key"));

  const std::vector<std::string> lengths = split(request.at("lengths"), '+');
  const std::vector<std::string> lkeys = split(request.at("lkeys"), '+');
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const bool same_lkey = i > 0 && lkeys.at(i) == lkeys.at(i - 1);
    text += same_lkey ? " " : fmt::format(", under {}: ", roles.of(lkeys.at(i)));
    text += lengths[i];
  }
  return text + "\n";
}

}  // namespace

std::vector<Exchange> split_into_exchanges(const std::vector<Row>& requests) {
  std::vector<Exchange> exchanges;
  std::string initiator;
  for (const Row& request : requests) {
    if (request.at("service") != "rc") continue;
    if (initiator.empty()) initiator = request.at("node");  // it sends the login
    const bool continues = !exchanges.empty() && (request.at("node") != initiator ||
                                                  share_doorbell(request, exchanges.back().back()));
    if (!continues) exchanges.emplace_back();
    exchanges.back().push_back(request);
  }
  return exchanges;
}

std::string describe(const Exchange& exchange, const Exchange& previous) {
  const KeyRoles roles{exchange, previous};
  std::string text;
  const Row* last = nullptr;
  for (const Row& request : exchange) {
    if (last == nullptr || !share_doorbell(request, *last)) {
      const bool by_initiator = request.at("node") == exchange.front().at("node");
      text += by_initiator ? "The initiator posts\n" : "The target posts\n";
    }
    text += describe_request(request, roles);
    last = &request;
  }
  return text;
}

}  // namespace hcasim::test::iser
