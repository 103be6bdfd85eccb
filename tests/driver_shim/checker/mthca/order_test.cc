#include "tests/driver_shim/checker/mthca/rig.h"

namespace hcasim::mthca::inspection::test {
namespace {

using verbs::Step;

// Each letter is a step: Contents, the link's Address and Size, the Record, the Doorbell, the Owner
// bit, a load of that bit (o) or of the rest (c), and a barrier for writes (|) or reads (/).
class Steps {
 public:
  explicit Steps(Rig& rig) : rig_{rig} {}

  void place(char letter, Step::Kind kind, host::VirtualAddress address, std::uint8_t length) {
    kinds_[letter] = {kind, length, raw(address)};
  }

  verbs::Trace trace(std::string_view letters) {
    steps_.clear();
    for (const char letter : letters) {
      Step& step = steps_.emplace_back(kinds_.at(letter));
      if (step.kind != Step::Kind::store) continue;
      std::ranges::copy(rig_.a.read(host::VirtualAddress{step.address}, step.length),
                        step.bytes.begin());
    }
    return {steps_, true, true};
  }

 private:
  Rig& rig_;
  std::map<char, Step> kinds_{{'|', {Step::Kind::to_device_barrier}},
                              {'/', {Step::Kind::from_device_barrier}},
                              {'D', {Step::Kind::uar_store, doorbell_bytes, SendDoorbell::offset}}};
  std::vector<Step> steps_;
};

using OrderRow = std::tuple<Chip, std::string, Rules>;

}  // namespace

TEST_CASE("mthca: a send must be whole before its link, record and doorbell") {
  const OrderRow row =
      GENERATE(values<OrderRow>({{Chip::tavor, "CA|S|D", {}},
                                 {Chip::tavor, "A|SC|D", {"wqe-published-early"}},
                                 {Chip::tavor, "C|SA|D", {"wqe-published-early"}},
                                 {Chip::tavor, "CAS|D", {"barrier-missing"}},
                                 {Chip::tavor, "CXA|S|D", {"wq-overrun"}},
                                 {Chip::arbel, "CA|S|R|D", {}},
                                 {Chip::arbel, "CA|S|D|R", {"wqe-published-early"}},
                                 {Chip::arbel, "CA|S|RD", {"barrier-missing"}}}));
  Rig rig{std::get<0>(row)};
  Steps steps{rig};
  rig.run([&] {
    const End end = rig.open().a;
    rig.post_writes(end, 1);
    const auto record = rig.provider_a.qps.at(end.qp.number()).send_record;
    steps.place('C', Step::Kind::store, rig.send_wqe(end, 1) + 32, 16);
    steps.place('X', Step::Kind::store, rig.send_wqe(end, 0) + 32, 16);
    steps.place('A', Step::Kind::store, rig.send_wqe(end, 0), 4);
    steps.place('S', Step::Kind::store, rig.send_wqe(end, 0) + 4, 4);
    if (record) steps.place('R', Step::Kind::store, *record, 4);
    rig.provider_a.on_post = [&](verbs::Post& post) { post.trace = steps.trace(std::get<1>(row)); };
    rig.post_writes(end, 1);
  });
  INFO(std::get<1>(row));
  CHECK(rig.broken() == std::get<2>(row));
}

TEST_CASE("mthca: a receive needs a barrier only before its doorbell or record") {
  const OrderRow row = GENERATE(values<OrderRow>({{Chip::tavor, "CS|D", {}},
                                                  {Chip::tavor, "CSD", {"barrier-missing"}},
                                                  {Chip::tavor, "S|DC", {"wqe-published-early"}},
                                                  {Chip::arbel, "C|R", {}},
                                                  {Chip::arbel, "CR", {"barrier-missing"}},
                                                  {Chip::arbel, "R|C", {"wqe-published-early"}}}));
  Rig rig{std::get<0>(row)};
  Steps steps{rig};
  rig.run([&] {
    const End end = Rig::make_end(rig.a);
    end.post_receive(rig.near.whole());
    steps.place('C', Step::Kind::store, rig.receive_wqe(end, 1) + 16, 16);
    steps.place('S', Step::Kind::store, rig.receive_wqe(end, 0) + 4, 4);
    steps.place('R', Step::Kind::store, rig.provider_a.qps.at(end.qp.number()).spec.doorbell_record,
                4);
    rig.provider_a.on_post = [&](verbs::Post& post) { post.trace = steps.trace(std::get<1>(row)); };
    end.post_receive(rig.near.whole());
  });
  INFO(std::get<1>(row));
  CHECK(rig.broken() == std::get<2>(row));
}

TEST_CASE("mthca: a poll reads the owner bit first, and publishes its index last") {
  const OrderRow row =
      GENERATE(values<OrderRow>({{Chip::tavor, "o/cO|D", {}},
                                 {Chip::tavor, "ocO|D", {"barrier-missing"}},
                                 {Chip::arbel, "o/cOR", {"barrier-missing"}},
                                 {Chip::arbel, "o/cR|O", {"wqe-published-early"}}}));
  Rig rig{std::get<0>(row)};
  Steps steps{rig};
  rig.run([&] {
    const End end = rig.open().a;
    steps.place('o', Step::Kind::load, rig.cqe(end.cq, 0) + 31, 1);
    steps.place('c', Step::Kind::load, rig.cqe(end.cq, 0), 4);
    steps.place('O', Step::Kind::store, rig.cqe(end.cq, 0) + 31, 1);
    steps.place('R', Step::Kind::store, rig.provider_a.cqs.at(end.cq.number()).spec.doorbell_record,
                4);
    rig.provider_a.on_poll = [&](verbs::Poll& poll, std::vector<verbs::WorkCompletion>& given) {
      if (!given.empty()) poll.trace = steps.trace(std::get<1>(row));
    };
    end.complete(rig.writes(1).front());
  });
  INFO(std::get<1>(row));
  CHECK(rig.broken() == std::get<2>(row));
}

}  // namespace hcasim::mthca::inspection::test
