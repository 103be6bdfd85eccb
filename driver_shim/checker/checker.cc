#include "driver_shim/checker/checker.h"

#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "driver_shim/checker/card_checker.h"

namespace hcasim::checker {
namespace {

Finding judge(const hca::ReceiveUnlinked& event) {
  Finding finding{.rule = Rule::tavor_recv_unlinked, .wqe = event.slot};
  std::string queue;
  if (const auto* qpn = std::get_if<hca::Qpn>(&event.queue)) {
    finding.qp = raw(*qpn);
    queue = fmt::format("QP {:#x}", raw(*qpn));
  } else {
    finding.srq = raw(std::get<hca::Srqn>(event.queue));
    queue = fmt::format("SRQ {:#x}", *finding.srq);
  }
  finding.message = fmt::format(
      "receive WQE {} of {} had no valid next address in nda_op when the card fetched it, so the "
      "card will take WQE {} next",
      event.slot, queue, event.next_slot);
  return finding;
}

// The message without its numbers, decimal or hexadecimal.
std::string words_of(const std::string& message) {
  std::string words;
  bool in_number = false;
  for (const unsigned char letter : message) {
    in_number = std::isdigit(letter) != 0 || (in_number && std::isalnum(letter) != 0);
    if (!in_number) words += static_cast<char>(letter);
  }
  return words;
}

}  // namespace

verbs::Observer* Checker::observe(const CardSite& site) {
  return cards_.emplace_back(std::make_unique<CardChecker>(*this, site)).get();
}

void Checker::watch(const std::string& node, hca::Probes& probes) {
  const auto observer = [this, node](const auto& event) {
    Finding finding = judge(event);
    finding.node = node;
    finding.cycle = event.cycle;
    this->report(std::move(finding));
  };
  probes.receive_unlinked.attach(observer);
}

void Checker::report(Finding finding) {
  const auto [position, is_new] = positions_.try_emplace(
      Subject{finding.rule, finding.node, words_of(finding.message), finding.caller},
      findings_.size());
  if (is_new) {
    findings_.push_back(std::move(finding));
  } else {
    findings_[position->second].count += finding.count;
  }
}

}  // namespace hcasim::checker
