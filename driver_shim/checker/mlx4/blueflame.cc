#include "driver_shim/checker/mlx4/blueflame.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace hcasim::mlx4::inspection {
namespace {

constexpr std::size_t max_unclaimed_pushes = 64;  // a program may push with no verb
constexpr std::string_view good_order = "whole 64-byte chunks, each byte once, in ascending order";

}  // namespace

void Push::add(std::uint32_t position, ConstBytes bytes) {
  if (position != end_ && !disorder_) {
    disorder_ = {Rule::blueflame_write_order,
                 fmt::format("a BlueFlame store goes to byte {} when {} is next", position, end_),
                 std::string{good_order}};
  }
  for (const std::uint8_t byte : bytes.first(std::min(bytes.size(), bytes_.size() - position))) {
    bytes_[position] = byte;
    written_.set(position++);
  }
  end_ = std::max(end_, position);
}

bool Push::is_complete() const {
  return written_.count() == end_ && end_ >= ControlSegment::size &&
         end_ >= control().get<ControlSegment::units>() * wqe_unit_bytes;
}

std::optional<Flaw> Push::judge_order() const {
  if (disorder_ || end_ % wqe_chunk_bytes == 0) return disorder_;
  return Flaw{Rule::blueflame_write_order,
              fmt::format("the BlueFlame copy stops inside a chunk, after {} bytes", end_),
              std::string{good_order}};
}

std::optional<Flaw> Push::judge_contents(hca::Qpn qpn, std::uint32_t counter,
                                         ConstBytes wqe) const {
  using S = ControlSegment;
  const S pushed = control();
  const auto index = static_cast<std::uint16_t>(counter);
  if (pushed.get<S::blueflame_qpn>() != qpn) {
    return Flaw{Rule::blueflame_mismatch, "the BlueFlame copy names another QP",
                fmt::format("{:#x}", raw(qpn)), "ctrl.blueflame_qpn"};
  }
  if (pushed.get<S::blueflame_counter>() != index) {
    return Flaw{Rule::blueflame_mismatch, "the BlueFlame copy has another WQE's index",
                fmt::format("{}", index), "ctrl.blueflame_index"};
  }
  if (end_ < wqe.size()) {
    return Flaw{Rule::blueflame_mismatch, fmt::format("only {} bytes of the WQE are pushed", end_),
                fmt::format("all {}", wqe.size()), "ctrl.size"};
  }

  // The ring's copy need not have the index or the QP's number.
  RawBytes expected(wqe.begin(), wqe.end());
  S marked = S::from(wqe);
  marked.set<S::blueflame_qpn>(qpn);
  marked.set<S::blueflame_counter>(index);
  marked.store({expected.data(), expected.size()});
  const auto [right, wrong] = std::ranges::mismatch(expected, bytes_);
  if (right == expected.end()) return std::nullopt;
  return Flaw{Rule::blueflame_mismatch,
              fmt::format("byte {} of the BlueFlame copy is {:#04x}, unlike the accepted WQE's",
                          wrong - bytes_.begin(), *wrong),
              fmt::format("{:#04x}, as in the ring", *right)};
}

void BlueFlamePage::store(std::uint32_t offset, ConstBytes bytes) {
  const std::uint32_t buffer = offset % uar_page_bytes / blueflame_buffer_bytes;
  const std::uint32_t position = offset % blueflame_buffer_bytes;
  const bool continues = !pushes_.empty() && pushes_.back().buffer() == buffer &&
                         !(position == 0 && pushes_.back().is_complete());
  if (!continues) {
    if (pushes_.size() == max_unclaimed_pushes) pushes_.erase(pushes_.begin());
    pushes_.emplace_back(buffer, last_buffer_ == buffer);
    last_buffer_ = buffer;
  }
  pushes_.back().add(position, bytes);
}

std::vector<Push> BlueFlamePage::take(std::optional<hca::Qpn> qpn) {
  if (!qpn) return std::exchange(pushes_, {});
  const auto names_qp = [&](const Push& push) {
    return push.control().get<ControlSegment::blueflame_qpn>() == *qpn;
  };
  std::vector<Push> taken;
  std::ranges::copy_if(pushes_, std::back_inserter(taken), names_qp);
  std::erase_if(pushes_, names_qp);
  return taken;
}

// Without the hooks a flush cannot be seen, so the buffers must take turns.
std::optional<Flaw> BlueFlamePage::judge_reuse(const Push& push, const verbs::Trace& trace) {
  using Kind = verbs::Step::Kind;
  bool reused = push.repeats_buffer();
  if (trace.has_barriers && !trace.steps.empty()) {
    std::optional<bool> was_unflushed;
    for (const verbs::Step& step : trace.steps) {
      if (step.kind == Kind::write_combining_flush) unflushed_.reset();
      if (step.kind != Kind::blueflame_store) continue;
      if (!was_unflushed) was_unflushed = unflushed_.test(push.buffer());
      unflushed_.set(push.buffer());
    }
    reused = was_unflushed.value_or(reused);
  }
  if (!reused) return std::nullopt;
  return Flaw{Rule::blueflame_write_order,
              "a BlueFlame buffer is filled again while the CPU may still hold its last WQE",
              "mmio_flush_writes() after each copy, and the register's two buffers in turn"};
}

std::optional<Flaw> judge_traced_push(const verbs::Trace& trace) {
  BlueFlamePage page;
  for (const verbs::Step& step : trace.steps) {
    if (step.kind != verbs::Step::Kind::blueflame_store) continue;
    page.store(static_cast<std::uint32_t>(step.address),
               {step.bytes.data(), std::min<std::size_t>(step.length, step.bytes.size())});
  }
  for (const Push& push : page.take(std::nullopt)) {
    if (auto flaw = push.judge_order()) return flaw;
  }
  return std::nullopt;
}

}  // namespace hcasim::mlx4::inspection
