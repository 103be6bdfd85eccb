// The shared runner is entered as SystemC would enter it. This program is a user's, and has no
// simulator in it.
extern "C" int sc_main(int argc, char** argv);

int main(int argc, char** argv) { return sc_main(argc, argv); }
