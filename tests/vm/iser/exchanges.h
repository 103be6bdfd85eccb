#pragma once

#include <string>
#include <vector>

#include "tests/vm/iser/table.h"

namespace hcasim::test::iser {

// The work requests of one command, in the order of their posting: the initiator's, which share a
// doorbell, and then all that the target posts until the initiator's next.
using Exchange = std::vector<Row>;

// `requests` are rows of requests.csv, from iSER sessions with one command in flight.
std::vector<Exchange> split_into_exchanges(const std::vector<Row>& requests);

// A line for each doorbell and each request. It has all that the record has, except what cannot be
// the same on two machines. Keys go by their roles, some of which come from the `previous` command.
std::string describe(const Exchange& exchange, const Exchange& previous);

}  // namespace hcasim::test::iser
