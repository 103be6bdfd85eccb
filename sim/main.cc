#include <cstdlib>
#include <systemc>

// Replaces SystemC's own main(), which prints a banner on every run.
int main(int argc, char** argv) {
  setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 0);
  return sc_core::sc_elab_and_sim(argc, argv);
}
