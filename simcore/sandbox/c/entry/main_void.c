/* The compiler gives a main of no arguments a wrapper of two, which keeps the name. */
int plain_main(int argc, char **argv) __asm__("main");

int __main_argc_argv(int argc, char **argv) { return plain_main(argc, argv); }
