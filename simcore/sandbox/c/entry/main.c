/* The usual way into main. The compiler gives a main of two arguments this name. The driver
   links another __run_main for one of any other type: see wasm/compiler.py. */
int __main_argc_argv(int argc, char **argv);

int __run_main(int argc, char **argv, char **envp) { return __main_argc_argv(argc, argv); }
