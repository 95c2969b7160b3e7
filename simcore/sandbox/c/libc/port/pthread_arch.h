/* musl's record of the calling thread: see ../locks.c. */
__attribute__((const)) uintptr_t __get_tp(void);
