#pragma once

#include <string>
#include <string_view>

// Output in perftest's layout, with made-up figures.
namespace hcasim::test {

// Its rows are lines 13 and 14.
inline const std::string latency_output = R"(-----------------------------------------------
                    RDMA_Write Latency Test
 Dual-port       : OFF		Device         : mlx4_0
 Number of qps   : 1		Transport type : IB
 Connection type : RC		Using SRQ      : OFF
 TX depth        : 1
 Mtu             : 4096[B]
 Link type       : IB
 Max inline data : 220[B]
 local address: LID 0x01 QPN 0x0048 PSN 0x1
 remote address: LID 0x02 QPN 0x0048 PSN 0x2
 #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    t_stdev[usec]   99% percentile[usec]   99.9% percentile[usec]
 2       1000          1.11           4.20         1.25     	       1.27        	0.05   		1.40    		4.20
 512     1000          2.21           5.30         2.35     	       2.37        	0.05   		2.50    		5.30
-----------------------------------------------
)";

// Its row is line 10.
inline const std::string bandwidth_output = R"(                    Send BW Test
 Number of qps   : 1		Transport type : IB
 Connection type : RC		Using SRQ      : OFF
 TX depth        : 64
 CQ Moderation   : 16
 Mtu             : 2048[B]
 Link type       : IB
 Max inline data : 0[B]
 #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]
 65536      1000             3010.00            3000.00		   0.048000
)";

inline const std::string key_costs_output = R"(hcasim key costs, format 1
device mlx4_0
bind_ns                 500.0  # quartiles 490.0 and 510.0
local_invalidate_ns     690.0
remote_invalidate_ns    710.0
bind_one_qp_ns          900.0
)";

inline std::string replaced(std::string text, std::string_view old, std::string_view with) {
  for (std::size_t at = text.find(old); at != text.npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

}  // namespace hcasim::test
