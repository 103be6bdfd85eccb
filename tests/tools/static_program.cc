// Linked statically, for hcasim exec to refuse.
int main() { return 0; }
