#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/layout.h"

// The transport's counters.
namespace hcasim::mlx4 {

// DIAG_RPRT's output is a 32-bit count at each of these offsets. Its input modifier is the port,
// or 0 for the whole card.
enum class Diagnostic : std::uint32_t {
  rq_num_lle = 0x000,
  sq_num_lle = 0x004,
  rq_num_lqpoe = 0x008,
  sq_num_lqpoe = 0x00c,
  rq_num_lpe = 0x018,
  sq_num_lpe = 0x01c,
  rq_num_wrfe = 0x020,
  sq_num_wrfe = 0x024,
  sq_num_mwbe = 0x02c,
  sq_num_bre = 0x034,
  sq_num_rire = 0x044,
  rq_num_rire = 0x048,
  sq_num_rae = 0x04c,
  rq_num_rae = 0x050,
  sq_num_roe = 0x054,
  sq_num_tree = 0x05c,
  sq_num_rree = 0x064,
  rq_num_rnr = 0x068,
  sq_num_rnr = 0x06c,
  rq_num_oos = 0x100,
  sq_num_oos = 0x104,
  rq_num_dup = 0x130,
  sq_num_to = 0x134,
  num_cqovf = 0x1a0,
  rq_num_udsdprd = 0x118,
};
inline constexpr std::uint32_t diagnostic_report_bytes = 0x200;

struct DiagnosticCount : sim::Layout<DiagnosticCount, 4> {
  using value = Bits<std::uint32_t, 0>;
};

// As Linux lists them in hw_counters.
struct NamedDiagnostic {
  Diagnostic offset;
  std::string_view name;
  bool of_port = true;
};
inline constexpr auto diagnostics = std::to_array<NamedDiagnostic>({
    {Diagnostic::rq_num_lle, "rq_num_lle"},
    {Diagnostic::sq_num_lle, "sq_num_lle"},
    {Diagnostic::rq_num_lqpoe, "rq_num_lqpoe"},
    {Diagnostic::sq_num_lqpoe, "sq_num_lqpoe"},
    {Diagnostic::rq_num_lpe, "rq_num_lpe"},
    {Diagnostic::sq_num_lpe, "sq_num_lpe"},
    {Diagnostic::rq_num_wrfe, "rq_num_wrfe"},
    {Diagnostic::sq_num_wrfe, "sq_num_wrfe"},
    {Diagnostic::sq_num_mwbe, "sq_num_mwbe"},
    {Diagnostic::sq_num_bre, "sq_num_bre"},
    {Diagnostic::sq_num_rire, "sq_num_rire"},
    {Diagnostic::rq_num_rire, "rq_num_rire"},
    {Diagnostic::sq_num_rae, "sq_num_rae"},
    {Diagnostic::rq_num_rae, "rq_num_rae"},
    {Diagnostic::sq_num_roe, "sq_num_roe"},
    {Diagnostic::sq_num_tree, "sq_num_tree"},
    {Diagnostic::sq_num_rree, "sq_num_rree"},
    {Diagnostic::rq_num_rnr, "rq_num_rnr"},
    {Diagnostic::sq_num_rnr, "sq_num_rnr"},
    {Diagnostic::rq_num_oos, "rq_num_oos"},
    {Diagnostic::sq_num_oos, "sq_num_oos"},
    {Diagnostic::rq_num_dup, "rq_num_dup"},
    {Diagnostic::sq_num_to, "sq_num_to"},
    {Diagnostic::num_cqovf, "num_cqovf", false},
    {Diagnostic::rq_num_udsdprd, "rq_num_udsdprd", false},
});

}  // namespace hcasim::mlx4
