#pragma once

#include <cstdint>

#include "models/hca/key_rules.h"
#include "models/host/memory.h"

// The ways in which families of cards differ, other than in their bytes and their timing.
namespace hcasim::hca {

// How the card finds the next send WQE.
enum class SendLayout : std::uint8_t {
  slots,   // one in each slot, up to a slot that software owns
  quanta,  // the same, but a WQE may take two slots, and unsignalled NOPs are mere padding
  chains,  // a doorbell names the first of a post, and each names the next
};

// How the card learns of new receives.
enum class ReceiveNotice : std::uint8_t {
  record,     // software counts them in host memory
  doorbell,   // which adds credits; only the first says where to start
  valid_bit,  // in the WQE
};

// How the card learns how many CQEs software has read.
enum class ConsumerNotice : std::uint8_t { record, doorbell };

// What the card writes for the WQEs of a queue that has failed.
enum class FlushStyle : std::uint8_t {
  each,     // a CQE for every one
  counted,  // one CQE, with Completion::doorbells_after, for all that have been announced
  once,     // one CQE, and no other until Engine::flush_again()
};

struct Traits {
  SendLayout send_layout = SendLayout::slots;
  ReceiveNotice receive_notice = ReceiveNotice::record;
  ConsumerNotice consumer_notice = ConsumerNotice::record;
  FlushStyle flush_style = FlushStyle::each;
  bool marks_cq_resize = true;  // with a last CQE in the old ring

  KeyRules key_rules = KeyRules::infiniband;
  // The format of a key entry is the card's secret. The engine keeps the entries, and a miss only
  // costs a read of where Formats::locate_key() says.
  bool private_keys = false;
  // Software may rewrite an entry and its translations under a new key, with no command (FMR).
  // The cache is then searched by the whole key: a new key misses, and an old one goes on working
  // until it is evicted or Engine::drop_cached_tables() is called.
  bool remaps_keys = false;
  // Memory on the card that holds all the tables, at Config::table_memory for each access.
  // Without it they are in host memory.
  host::Memory* table_memory = nullptr;
};

}  // namespace hcasim::hca
