// Measures what a bind and an invalidation of a type 2 memory window cost on an RDMA card, for
// `hcasim calibrate`. docs/key-costs.md explains the method. It needs only libibverbs:
//
//   c++ -std=c++17 -O2 key_costs.cc -libverbs -o hcasim-key-costs
//
// It runs on one machine, between QPs of one port.

#include <infiniband/verbs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr const char* usage =
    "Usage: hcasim-key-costs [-d DEVICE] [-i PORT] [-x GID_INDEX] [-n ROUNDS]\n"
    "Measures bind and invalidate costs on one card, for hcasim calibrate.\n"
    "The defaults are the first device, port 1, GID 0 (used only on RoCE) and 200 rounds.\n"
    "Exit status: 0 if measured, 1 if a verb failed, 2 for bad usage, 3 if the card is unable.\n";

// Enough QPs to keep the card's key engine busy while each waits for a fetch, and few enough
// windows in all to stay in its key cache.
constexpr int parallel_qps = 8;
constexpr int parallel_chain = 4;
constexpr int lone_chain = 16;
constexpr int queue_depth = 2 * lone_chain;
constexpr std::chrono::seconds patience{10};

using Clock = std::chrono::steady_clock;
using Nanoseconds = std::chrono::duration<double, std::nano>;

enum class Exit { measured, failed, bad_usage, unable };

struct Failure : std::runtime_error {
  Failure(Exit how, const std::string& message) : std::runtime_error{message}, status{how} {}
  Exit status;
};

void require(int error, const std::string& action) {
  if (error != 0) throw Failure{Exit::failed, "cannot " + action + ": " + std::strerror(error)};
}

template <typename T>
using Owned = std::unique_ptr<T, int (*)(T*)>;

template <typename T>
Owned<T> own(T* object, int (*destroy)(T*), const std::string& action) {
  if (object == nullptr) require(errno != 0 ? errno : EINVAL, action);
  return {object, destroy};
}

struct Options {
  std::string device;
  std::uint8_t port = 1;
  std::uint8_t gid_index = 0;
  int rounds = 200;
  bool help = false;
};

int parse_number(const std::string& option, const std::string& text, int min, int max) {
  int value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec == std::errc{} && parsed.ptr == end && value >= min && value <= max) return value;
  throw Failure{Exit::bad_usage, option + ": '" + text + "' is not from " + std::to_string(min) +
                                     " to " + std::to_string(max)};
}

Options parse_options(const std::vector<std::string>& words) {
  Options options;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& option = words[at];
    const auto value = [&] {
      if (++at == words.size()) throw Failure{Exit::bad_usage, option + " needs a value"};
      return words[at];
    };
    if (option == "-h" || option == "--help") {
      options.help = true;
    } else if (option == "-d") {
      options.device = value();
    } else if (option == "-i") {
      options.port = static_cast<std::uint8_t>(parse_number(option, value(), 1, 255));
    } else if (option == "-x") {
      options.gid_index = static_cast<std::uint8_t>(parse_number(option, value(), 0, 255));
    } else if (option == "-n") {
      options.rounds = parse_number(option, value(), 1, 1'000'000);
    } else {
      throw Failure{Exit::bad_usage, "there is no option '" + option + "' (see --help)"};
    }
  }
  return options;
}

// ---- The card, and connections that loop back through one of its ports

Owned<ibv_context> open_device(const std::string& wanted) {
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list{ibv_get_device_list(&count),
                                                                  ibv_free_device_list};
  if (!list || count == 0) throw Failure{Exit::unable, "this machine has no RDMA device"};
  std::string others;
  for (int index = 0; index < count; ++index) {
    ibv_device* device = list.get()[index];
    const std::string name = ibv_get_device_name(device);
    if (wanted.empty() || wanted == name) {
      return own(ibv_open_device(device), ibv_close_device, "open " + name);
    }
    others += " " + name;
  }
  throw Failure{Exit::bad_usage, "there is no device '" + wanted + "'; this machine has" + others};
}

class Card {
 public:
  explicit Card(const Options& options) : context_{open_device(options.device)} {
    check_abilities();
    find_own_address(options);
    pd_ = own(ibv_alloc_pd(context_.get()), ibv_dealloc_pd, "allocate a protection domain");
    cq_ = own(ibv_create_cq(context_.get(), queue_depth, nullptr, nullptr, 0), ibv_destroy_cq,
              "create a CQ");
    constexpr unsigned access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND;
    region_ = own(ibv_reg_mr(pd_.get(), memory_.data(), memory_.size(), access), ibv_dereg_mr,
                  "register memory");
  }

  std::string name() const { return ibv_get_device_name(context_->device); }

  Owned<ibv_mw> make_window() const {
    return own(ibv_alloc_mw(pd_.get(), IBV_MW_TYPE_2), ibv_dealloc_mw, "allocate a type 2 window");
  }

  ibv_mw_bind_info window_range() const {
    return {region_.get(), reinterpret_cast<std::uintptr_t>(memory_.data()), memory_.size(),
            IBV_ACCESS_REMOTE_WRITE};
  }

  Owned<ibv_qp> make_qp() const {
    ibv_qp_init_attr wanted{};
    wanted.send_cq = wanted.recv_cq = cq_.get();
    wanted.cap.max_send_wr = wanted.cap.max_recv_wr = queue_depth;
    wanted.cap.max_send_sge = wanted.cap.max_recv_sge = 1;
    wanted.qp_type = IBV_QPT_RC;
    return own(ibv_create_qp(pd_.get(), &wanted), ibv_destroy_qp, "create a QP");
  }

  void connect(ibv_qp& qp, const ibv_qp& peer) const {
    ibv_qp_attr to{};
    to.port_num = address_.port_num;
    to.qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
    to.ah_attr = address_;
    to.path_mtu = IBV_MTU_256;
    to.dest_qp_num = peer.qp_num;
    to.min_rnr_timer = 12;
    to.timeout = 14;
    to.retry_cnt = to.rnr_retry = 6;
    const auto enter = [&](ibv_qp_state state, int mask) {
      to.qp_state = state;
      require(ibv_modify_qp(&qp, &to, IBV_QP_STATE | mask), "connect a QP to its own port");
    };
    enter(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    enter(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                           IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    enter(IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                           IBV_QP_MAX_QP_RD_ATOMIC);
  }

  void await_completions(int count) const {
    const Clock::time_point deadline = Clock::now() + patience;
    for (unsigned polls = 1; count > 0; ++polls) {
      ibv_wc completion{};
      const int found = ibv_poll_cq(cq_.get(), 1, &completion);
      if (found < 0) throw Failure{Exit::failed, "cannot poll the CQ"};
      if (found > 0 && completion.status != IBV_WC_SUCCESS) {
        throw Failure{Exit::failed,
                      std::string{"a request failed: "} + ibv_wc_status_str(completion.status)};
      }
      // Seldom, since reading the clock would blur the time at which a completion is seen.
      if (polls % 4096 == 0 && Clock::now() > deadline) {
        throw Failure{Exit::failed, "a request did not complete"};
      }
      count -= found;
    }
  }

 private:
  void check_abilities() const {
    ibv_device_attr device{};
    require(ibv_query_device(context_.get(), &device), "query " + name());
    constexpr unsigned type_2 = IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B;
    if ((device.device_cap_flags & type_2) == 0) {
      throw Failure{Exit::unable, name() +
                                      " has no type 2 memory windows, which are the only keys that "
                                      "a program can both bind and invalidate"};
    }
    if (context_->device->transport_type == IBV_TRANSPORT_IWARP) {
      throw Failure{Exit::unable, name() + " is an iWARP card, whose QPs need rdma_cm to connect"};
    }
  }

  void find_own_address(const Options& options) {
    const std::string port_name = "port " + std::to_string(options.port) + " of " + name();
    ibv_port_attr port{};
    require(ibv_query_port(context_.get(), options.port, &port), "query " + port_name);
    if (port.state != IBV_PORT_ACTIVE) throw Failure{Exit::unable, port_name + " is not active"};
    address_.port_num = options.port;
    address_.dlid = port.lid;
    if (port.link_layer != IBV_LINK_LAYER_ETHERNET) return;
    address_.is_global = 1;
    address_.grh.sgid_index = options.gid_index;
    address_.grh.hop_limit = 1;
    if (ibv_query_gid(context_.get(), options.port, options.gid_index, &address_.grh.dgid) != 0) {
      throw Failure{Exit::failed, port_name + " has no GID " + std::to_string(options.gid_index)};
    }
  }

  std::array<char, 64> memory_{};
  ibv_ah_attr address_{};
  Owned<ibv_context> context_;
  Owned<ibv_pd> pd_{nullptr, nullptr};
  Owned<ibv_cq> cq_{nullptr, nullptr};
  Owned<ibv_mr> region_{nullptr, nullptr};
};

// Two connected QPs, and windows for the first to bind in two chains.
struct Loop {
  Loop(const Card& card, int chain) : owner{card.make_qp()}, peer{card.make_qp()} {
    card.connect(*owner, *peer);
    card.connect(*peer, *owner);
    for (int count = 0; count < 2 * chain; ++count) windows.push_back(card.make_window());
  }

  Owned<ibv_qp> owner;
  Owned<ibv_qp> peer;
  std::vector<Owned<ibv_mw>> windows;
};

// ---- The measurements

using Chain = std::vector<ibv_send_wr>;

// Rings one doorbell for all the requests.
void post_chain(ibv_qp& qp, Chain& chain) {
  for (std::size_t at = 1; at < chain.size(); ++at) chain[at - 1].next = &chain[at];
  ibv_send_wr* refused = nullptr;
  require(ibv_post_send(&qp, chain.data(), &refused), "post a request");
}

// Some QPs, each of which is given chains of one length.
class Bench {
 public:
  Bench(const Card& card, int qps, int chain) : card_{card}, chain_{chain} {
    for (int count = 0; count < qps; ++count) loops_.emplace_back(card, chain);
  }

  int requests_in_pass() const { return static_cast<int>(loops_.size()) * chain_; }

  // A pass posts a chain to each QP. The second is posted while the card works on the first, and
  // names other windows. Only the last request of each QP is signalled.
  Nanoseconds time_passes(ibv_wr_opcode opcode, int passes) {
    std::vector<Chain> chains;
    for (int pass = 0; pass < passes; ++pass) {
      for (const Loop& loop : loops_) {
        Chain& chain = chains.emplace_back();
        for (int at = pass * chain_; at < (pass + 1) * chain_; ++at) {
          chain.push_back(request(opcode, *loop.windows[at]));
        }
        if (pass == passes - 1) chain.back().send_flags = IBV_SEND_SIGNALED;
      }
    }
    const Clock::time_point start = Clock::now();
    for (std::size_t at = 0; at < chains.size(); ++at) {
      post_chain(*loops_[at % loops_.size()].owner, chains[at]);
    }
    card_.await_completions(static_cast<int>(loops_.size()));
    return Clock::now() - start;
  }

  // From the post of an empty send, which may invalidate the first window, until it has
  // completed at both ends.
  Nanoseconds time_send(ibv_wr_opcode opcode) {
    Loop& loop = loops_.front();
    ibv_recv_wr receive{};
    ibv_recv_wr* refused = nullptr;
    require(ibv_post_recv(loop.owner.get(), &receive, &refused), "post a receive");
    Chain send{request(opcode, *loop.windows.front())};
    send.back().send_flags = IBV_SEND_SIGNALED;
    const Clock::time_point start = Clock::now();
    post_chain(*loop.peer, send);
    card_.await_completions(2);
    return Clock::now() - start;
  }

 private:
  ibv_send_wr request(ibv_wr_opcode opcode, ibv_mw& window) const {
    ibv_send_wr request{};
    request.opcode = opcode;
    if (opcode == IBV_WR_BIND_MW) {
      window.rkey = ibv_inc_rkey(window.rkey);
      request.bind_mw = {&window, window.rkey, card_.window_range()};
    } else if (opcode != IBV_WR_RDMA_WRITE) {
      request.invalidate_rkey = window.rkey;
    }
    return request;
  }

  const Card& card_;
  int chain_;
  std::vector<Loop> loops_;
};

// One value of a figure for each round.
using Samples = std::vector<Nanoseconds>;

struct ChainCosts {
  Samples bind;
  Samples invalidate;
};

struct Costs {
  ChainCosts several_qps;
  ChainCosts one_qp;
  Samples empty_write;
  Samples remote_invalidate;
};

// Two passes less one leave only the added requests: the first posts and fetches, the completions
// and their polls are in both.
void sample_chains(Bench& bench, ChainCosts& costs) {
  const Nanoseconds bind_once = bench.time_passes(IBV_WR_BIND_MW, 1);
  const Nanoseconds invalidate_once = bench.time_passes(IBV_WR_LOCAL_INV, 1);
  const Nanoseconds bind_twice = bench.time_passes(IBV_WR_BIND_MW, 2);
  const Nanoseconds invalidate_twice = bench.time_passes(IBV_WR_LOCAL_INV, 2);
  costs.bind.push_back((bind_twice - bind_once) / bench.requests_in_pass());
  costs.invalidate.push_back((invalidate_twice - invalidate_once) / bench.requests_in_pass());
}

Nanoseconds sample_empty_write(Bench& bench) {
  const Nanoseconds once = bench.time_passes(IBV_WR_RDMA_WRITE, 1);
  return (bench.time_passes(IBV_WR_RDMA_WRITE, 2) - once) / bench.requests_in_pass();
}

// The reference is a send with immediate data, whose WQE, packet and CQE have the same sizes.
Nanoseconds sample_remote_invalidate(Bench& bench) {
  bench.time_passes(IBV_WR_BIND_MW, 1);
  bench.time_send(IBV_WR_SEND_WITH_IMM);  // so that both of the next two follow a send
  const Nanoseconds reference = bench.time_send(IBV_WR_SEND_WITH_IMM);
  return bench.time_send(IBV_WR_SEND_WITH_INV) - reference;
}

// The first round only fills the caches.
template <typename Round>
void repeat(int rounds, Costs& costs, Round round) {
  Costs discarded;
  round(discarded);
  for (int count = 0; count < rounds; ++count) round(costs);
}

Costs measure(const Card& card, int rounds) {
  Costs costs;
  Bench several{card, parallel_qps, parallel_chain};
  repeat(rounds, costs, [&](Costs& into) {
    sample_chains(several, into.several_qps);
    into.empty_write.push_back(sample_empty_write(several));
  });
  Bench lone{card, 1, lone_chain};
  repeat(rounds, costs, [&](Costs& into) { sample_chains(lone, into.one_qp); });
  Bench single{card, 1, 1};
  repeat(rounds, costs,
         [&](Costs& into) { into.remote_invalidate.push_back(sample_remote_invalidate(single)); });
  return costs;
}

// ---- The report

double quantile(Samples samples, double share) {
  std::sort(samples.begin(), samples.end());
  return samples[static_cast<std::size_t>(share * static_cast<double>(samples.size()))].count();
}

double median(const Samples& samples) { return quantile(samples, 0.5); }

void print_figure(const char* name, const Samples& samples) {
  std::printf("%-27s %8.1f  # quartiles %.1f and %.1f\n", name, median(samples),
              quantile(samples, 0.25), quantile(samples, 0.75));
}

// What cannot be told from a request that does nothing shows the pace of posting or fetching.
void warn_if_hidden(const char* operation, const Samples& cost, const Samples& empty_write) {
  if (median(cost) > 1.25 * median(empty_write)) return;
  std::printf("# Warning: %s is about as quick as an empty write, so this is an upper bound.\n",
              operation);
}

void print_report(const std::string& device, int rounds, const Costs& costs) {
  std::printf("hcasim key costs, format 1\ndevice %s\n", device.c_str());
  std::printf("# Medians of %d rounds, with type 2 windows.\n", rounds);
  print_figure("bind_ns", costs.several_qps.bind);
  print_figure("local_invalidate_ns", costs.several_qps.invalidate);
  print_figure("remote_invalidate_ns", costs.remote_invalidate);
  print_figure("bind_one_qp_ns", costs.one_qp.bind);
  print_figure("local_invalidate_one_qp_ns", costs.one_qp.invalidate);
  print_figure("empty_write_ns", costs.empty_write);
  warn_if_hidden("a bind", costs.several_qps.bind, costs.empty_write);
  warn_if_hidden("a local invalidate", costs.several_qps.invalidate, costs.empty_write);
  std::printf("# Fast registration is not measured: only the kernel can post one.\n");
}

void run(const Options& options) {
  if (options.help) {
    std::fputs(usage, stdout);
    return;
  }
  const Card card{options};
  print_report(card.name(), options.rounds, measure(card, options.rounds));
  if (std::fflush(stdout) != 0) require(errno, "write the figures");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(parse_options({argv + 1, argv + argc}));
    return static_cast<int>(Exit::measured);
  } catch (const Failure& failure) {
    std::fprintf(stderr, "hcasim-key-costs: %s\n", failure.what());
    return static_cast<int>(failure.status);
  }
}
