// The cases, each of which runs in a process and a simulator of its own.
#pragma once

#include "tools/validate/fixture/link.h"

namespace hcasim::validate {

// What a case needs of the card, as bits.
namespace needs {
constexpr unsigned nothing = 0;
constexpr unsigned infiniband = 1 << 0;  // so UC, UD, RESET, and CQs that can be resized
constexpr unsigned iwarp = 1 << 1;
constexpr unsigned srq = 1 << 2;
constexpr unsigned windows = 1 << 3;
constexpr unsigned type_2_windows = 1 << 4;
constexpr unsigned invalidation = 1 << 5;
constexpr unsigned extended_cq = 1 << 6;
constexpr unsigned xrc = 1 << 7;
}  // namespace needs

struct Case {
  std::string name;
  std::string summary;
  std::function<void(Hosts&)> run;
  unsigned needs = needs::nothing;
  std::string_view mode = protocol::plain;
};

using Catalogue = std::vector<Case>;

// Adds NAME-rc, NAME-uc and NAME-ud.
void add_for_each_service(Catalogue& catalogue, const std::string& name, const std::string& summary,
                          void (*run)(Hosts&, ibv_qp_type));

void add_transfer_cases(Catalogue& catalogue);
void add_inline_cases(Catalogue& catalogue);
void add_limit_cases(Catalogue& catalogue);
void add_ring_cases(Catalogue& catalogue);
void add_refusal_cases(Catalogue& catalogue);
void add_lifecycle_cases(Catalogue& catalogue);
void add_error_cases(Catalogue& catalogue);
void add_cq_cases(Catalogue& catalogue);
void add_srq_cases(Catalogue& catalogue);
void add_xrc_cases(Catalogue& catalogue);
void add_key_cases(Catalogue& catalogue);
void add_mix_cases(Catalogue& catalogue);

inline const Work plain_send{IBV_WR_SEND};
inline const Work plain_write{IBV_WR_RDMA_WRITE};

}  // namespace hcasim::validate
