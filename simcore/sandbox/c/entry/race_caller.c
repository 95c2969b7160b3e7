/* The program's latest call into the C++ library, whose accesses are put down to that line. */
_Thread_local const char *__race_caller;
