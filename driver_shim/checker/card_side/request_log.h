#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "driver_shim/verbs/work.h"

namespace hcasim::hca {
class Engine;
}
namespace hcasim::mlx4::inspection {
class PostWatch;
}

namespace hcasim::checker {

// A send work request, as its WQE tells it.
struct PostedRequest {
  std::string node;
  hca::Qpn qpn{};
  hca::Service service{};
  bool raw_headers = false;    // QP0 and QP1, whose headers are left out of `says`
  std::uint64_t doorbell = 0;  // counts the card's, from 0. One post's requests share it
  std::uint32_t counter = 0;   // counts the QP's WQEs, from 0 at RESET
  bool readable = true;        // if not, the WQE is malformed, and nothing below is filled in
  verbs::SendRequest says;     // only the fields that the opcode uses count
  std::uint32_t inline_bytes = 0;
  bool strongly_ordered = false;
};

// Tells of each send request that a ConnectX-3's QPs are given, in order, as its doorbell is rung.
// It reads the rings, so it sees any driver alike, in a scenario or in a guest.
class RequestLog {
 public:
  using Sink = std::function<void(const PostedRequest&)>;

  // Make it before the card has a QP. The card must not run once it is gone.
  RequestLog(std::string node, hca::Engine& engine, Sink sink);
  RequestLog(const RequestLog&) = delete;
  RequestLog& operator=(const RequestLog&) = delete;
  ~RequestLog();

 private:
  std::unique_ptr<mlx4::inspection::PostWatch> posts_;
  std::uint64_t doorbells_ = 0;
};

// The lines of requests.csv, without their ends.
inline constexpr std::string_view request_csv_header =
    "node,qpn,service,doorbell,counter,opcode,flags,lengths,lkeys,key,access,page_bytes,"
    "region_bytes";
std::string csv_row(const PostedRequest& request);

}  // namespace hcasim::checker
