#include "tests/driver_shim/checker/i40iw/faulty_x722.h"

namespace hcasim::i40iw::faulty {
namespace {

using verbs::Step;

// A letter for each step: Data, Header, Barrier and Ring; or Valid bit, Fence and Contents.
std::vector<Step> steps_of(std::string_view letters, host::VirtualAddress entry) {
  using enum Step::Kind;
  const std::map<char, Step> steps{{'D', {store, 8, raw(entry)}},
                                   {'H', {store, 8, raw(entry) + 24, {0, 0, 0, 0, 0, 0, 0, 0x80}}},
                                   {'B', {to_device_barrier}},
                                   {'R', {uar_store, 4, 0}},
                                   {'V', {load, 8, raw(entry) + 24}},
                                   {'F', {from_device_barrier}},
                                   {'C', {load, 8, raw(entry)}}};
  std::vector<Step> trace;
  for (const char letter : letters) trace.push_back(steps.at(letter));
  return trace;
}

struct Order {
  std::string_view steps;
  bool has_barriers;
  Rules broken;
};

}  // namespace

TEST_CASE_METHOD(FaultyX722, "i40iw: data, header and doorbell come in order, behind barriers") {
  const Order order = GENERATE(
      Order{"DBHBR", true, {}}, Order{"DHR", false, {}}, Order{"DBHBRBR", true, {}},
      Order{"HDR", false, {"wqe-published-early"}}, Order{"DRH", false, {"wqe-published-early"}},
      Order{"BDHBR", true, {"barrier-missing"}}, Order{"DBHR", true, {"barrier-missing"}});
  with_pair([&](const End& end) {
    const std::vector<Step> steps = steps_of(order.steps, quantum(1));
    provider_a.on_post = [&](verbs::Post& post) { post.trace = {steps, order.has_barriers}; };
    end.post(write());
  });
  INFO(order.steps << '\n' << report());
  CHECK(broken() == order.broken);
}

TEST_CASE_METHOD(FaultyX722, "i40iw: a barrier follows the load of a CQE's valid bit") {
  const Order order =
      GENERATE(Order{"VFC", true, {}}, Order{"VC", false, {}},
               Order{"VC", true, {"barrier-missing"}}, Order{"VCF", true, {"barrier-missing"}});
  with_pair([&](const End& end) {
    const std::vector<Step> steps = steps_of(order.steps, cq_entry(0));
    provider_a.on_poll = [&](verbs::Poll& poll, std::vector<verbs::WorkCompletion>&) {
      poll.trace = {steps, order.has_barriers, true};
    };
    end.complete(write());
    provider_a.on_poll = nullptr;
  });
  INFO(order.steps << '\n' << report());
  CHECK(broken() == order.broken);
}

}  // namespace hcasim::i40iw::faulty
