#include <random>

#include "tests/driver_shim/subnet/requests.h"

namespace hcasim::subnet {
namespace {

TEST_CASE_METHOD(TwoPorts, "a path is found by GIDs or by LIDs") {
  Query<Path> by_lids;
  give<Path::slid>(by_lids, first_port);
  give<Path::dlid>(by_lids, second_port);
  const Path path = record(Method::get, path_query(first_port, second_port));
  CHECK(path.get<Path::slid>() == first_port);
  CHECK(path.get<Path::dlid>() == second_port);
  CHECK(record(Method::get, by_lids).bytes == path.bytes);
  CHECK(record(Method::get, path_query(first_port, first_port)).get<Path::dlid>() == first_port);
}

TEST_CASE_METHOD(TwoPorts, "only the components in the mask count") {
  Query<Path> query = path_query(first_port, second_port);
  query.record.set<Path::dlid>(Lid{77});
  query.record.set<Path::traffic_class>(9);
  CHECK(record(Method::get, query).get<Path::traffic_class>() == 0);
  query.mask |= Path::traffic_class::mask_bit;
  CHECK(record(Method::get, query).get<Path::traffic_class>() == 9);
  query.mask |= Path::dlid::mask_bit;
  CHECK(status(Method::get, query) == Status::no_records);
}

TEST_CASE_METHOD(TwoPorts, "a Get must match exactly one path") {
  CHECK(status(Method::get, path_query(first_port, Lid{9})) == Status::no_records);
  CHECK(status(Method::get, Query<Path>{}) == Status::too_many_records);

  Query<Path> query = path_query(first_port, second_port);
  give<Path::full_membership>(query, false);
  CHECK(status(Method::get, query) == Status::success);
  give<Path::partition>(query, 1);
  CHECK(status(Method::get, query) == Status::no_records);

  administrator.remove(second_port);
  CHECK(status(Method::get, path_query(first_port, second_port)) == Status::no_records);
}

TEST_CASE_METHOD(TwoPorts, "a path has the best MTU that its ports and the selector allow") {
  administrator.add(node_at(second_port, 4));
  const auto [selector, bound, expected] =
      GENERATE(Catch::Generators::table<Selector, int, int>({{Selector::best, 1, 4},
                                                             {Selector::exactly, 3, 3},
                                                             {Selector::exactly, 5, 0},
                                                             {Selector::less, 4, 3},
                                                             {Selector::less, 1, 0},
                                                             {Selector::less, 63, 0},
                                                             {Selector::greater, 2, 4},
                                                             {Selector::greater, 4, 0}}));
  Query<Path> query = path_query(first_port, second_port);
  give<Path::mtu_selector>(query, selector);
  give<Path::mtu>(query, static_cast<std::uint8_t>(bound));
  const std::vector<Path> paths = table(query);
  CHECK((paths.empty() ? 0 : paths.front().get<Path::mtu>()) == expected);
}

TEST_CASE_METHOD(TwoPorts, "rates are compared by their speeds, and not by their codes") {
  Query<Path> query = path_query(first_port, second_port);
  give<Path::rate_selector>(query, Selector::less);
  give<Path::rate>(query, 3);                                // 10 Gb/s
  CHECK(record(Method::get, query).get<Path::rate>() == 5);  // 5 Gb/s
  give<Path::rate_selector>(query, Selector::greater);
  give<Path::rate>(query, 8);  // 60 Gb/s, and FDR's 56 is code 12
  CHECK(status(Method::get, query) == Status::no_records);
}

TEST_CASE_METHOD(TwoPorts, "a path's packet lifetime cannot be chosen") {
  Query<Path> query = path_query(first_port, second_port);
  give<Path::lifetime_selector>(query, Selector::less);
  give<Path::lifetime>(query, 19);
  CHECK(record(Method::get, query).get<Path::lifetime>() == 18);
  give<Path::lifetime>(query, 18);
  CHECK(status(Method::get, query) == Status::no_records);
}

TEST_CASE_METHOD(TwoPorts, "a node is found by its LID, its GUID or its description") {
  CHECK(table(Query<NodeRecord>{}).size() == 2);
  Query<NodeRecord> by_lid;
  give<NodeRecord::lid>(by_lid, second_port);
  const NodeRecord node = record(Method::get, by_lid);
  CHECK(node.get<NodeRecord::port_guid>() == verbs::guid_of(second_port));
  for (const std::uint64_t mask : {NodeRecord::port_guid::mask_bit, NodeRecord::description_bit}) {
    CHECK(record(Method::get, Query<NodeRecord>{node, mask}).bytes == node.bytes);
  }
}

TEST_CASE_METHOD(TwoPorts, "a table goes no faster than its window") {
  for (std::uint16_t lid = 3; lid <= 4; ++lid) administrator.add(node_at(Lid{lid}));
  const SaMad request = sa_request(Method::get_table, Query<Path>{});
  // 16 paths of 64 bytes make 6 segments, each of which has 20 bytes of header.
  CHECK(SaMad::of(answer(request)).get<SaMad::payload_length>() == 1024 + 6 * 20);
  CHECK(answers(ack_of(request, 1, 3), second_port).empty());
  CHECK(answers(ack_of(request, 1, 3)).size() == 2);
  CHECK(answers(ack_of(request, 1, 3)).empty());

  SECTION("to its end") {
    const std::vector<Mad> rest = answers(ack_of(request, 3, 0xffff'ffff));
    REQUIRE(rest.size() == 3);
    CHECK(SaMad::of(rest.back()).get<SaMad::payload_length>() == 24 + 20);
    CHECK(answers(ack_of(request, 6, 70)).empty());
  }
  SECTION("until it is aborted") {
    SaMad abort = ack_of(request, 0, 0);
    abort.set<SaMad::rmpp_type>(RmppType::abort);
    CHECK(answers(abort).empty());
    CHECK(answers(ack_of(request, 3, 6)).empty());
  }
  SECTION("and starts again when it is asked for again") {
    CHECK(table(Query<Path>{}).size() == 16);
  }
  SECTION("and is forgotten when too many others have started") {
    for (std::uint16_t other = 0; other < TableSender::max_transfers; ++other) {
      answer(request, static_cast<Lid>(other + 2));
    }
    CHECK(answers(ack_of(request, 3, 6)).empty());
  }
}

TEST_CASE_METHOD(TwoPorts, "what the administrator does not support gets the status that says so") {
  const auto [offset, value, method, expected] =
      GENERATE(Catch::Generators::table<int, int, int, int>({
          {0, 2, 0x81, 0x04},      // the base version
          {1, 4, 0x81, 0x0c},      // the class
          {2, 1, 0x81, 0x04},      // the class's version
          {3, 0x14, 0x94, 0x08},   // GetMulti
          {3, 0x02, 0x81, 0x0c},   // a Set of a path
          {3, 0x15, 0x95, 0x0c},   // a Delete of one
          {17, 0x31, 0x81, 0x0c},  // ServiceRecord
      }));
  SaMad request = sa_request(Method::get, path_query(first_port, second_port));
  request.bytes.at(offset) = static_cast<std::uint8_t>(value);
  const Mad response = answer(request);
  CHECK(response.bytes[3] == method);
  CHECK(response.get<Mad::status>() == expected);
  CHECK(response.get<Mad::transaction>() == 0x1234);
}

TEST_CASE_METHOD(TwoPorts, "responses, sends and traps get no response") {
  SaMad request = sa_request(Method::get, SaAttribute::class_port_info);
  request.bytes[3] = static_cast<std::uint8_t>(GENERATE(0x81, 0x92, 0x86, 0x03, 0x05, 0x07));
  CHECK(answers(request).empty());
}

TEST_CASE_METHOD(TwoPorts, "damaged requests leave the administrator working") {
  const SaMad listing = sa_request(Method::get_table, Query<Path>{});
  const std::array samples{sa_request(Method::get, path_query(first_port, second_port)),
                           sa_request(Method::get_table, Query<NodeRecord>{}),
                           sa_request(Method::get_table, Query<Member>{}),
                           sa_request(Method::set, founding(first_port, all_hosts)),
                           sa_request(Method::set, founding(first_port, Gid{})),
                           sa_request(Method::remove, membership(first_port, all_hosts)),
                           listing,
                           ack_of(listing, 1, 2)};
  std::mt19937 random{1};
  std::size_t strays = 0;
  for (int round = 0; round < 5000; ++round) {
    SaMad request = samples.at(random() % samples.size());
    for (auto changes = random() % 6; changes > 0; --changes) {
      request.bytes.at(random() % 120) = static_cast<std::uint8_t>(random());
    }
    for (const Mad& response : answers(request, random() % 8 == 0 ? Lid{9} : first_port)) {
      strays += !response.get<Mad::response>() ||
                response.get<Mad::transaction>() != request.common().get<Mad::transaction>();
    }
  }
  CHECK(strays == 0);
  CHECK(table(Query<Path>{}).size() == 4);
  administrator.remove(first_port);
  CHECK(table(Query<Member>{}).size() == 1);
}

}  // namespace
}  // namespace hcasim::subnet
