#pragma once

#include "scenarios/engine/perftest/program.h"
#include "sim/statistics.h"

// The main loops of the tests. Each runs in its program's own thread.
namespace hcasim::scenarios::perftest {

// The client opens each exchange, and the server answers it.
enum class Turn { first, second };

// These give the times from each post to the next. A ping-pong gives half of each.
sim::Distribution ping_pong_by_write(Program& program, Turn turn);
sim::Distribution ping_pong_by_send(Program& program, Turn turn);
sim::Distribution fetch_one_at_a_time(Program& client);

// Gives the time from the first post to the last completion.
Time stream(Program& client);
Time stream_atomics(Program& client);
void receive_stream(Program& server);

}  // namespace hcasim::scenarios::perftest
