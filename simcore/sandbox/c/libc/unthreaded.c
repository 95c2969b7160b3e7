/* Stand-ins that are linked only where the threads library has not given the real ones. */
#include <features.h>

weak void __batchlab_wait(volatile int *address, int while_value) {}
weak void __batchlab_wake(volatile int *address) {}
weak int pthread_setcancelstate(int state, int *old) { return 0; }
weak int pthread_mutex_lock(void *mutex) { return 0; }
weak int pthread_mutex_unlock(void *mutex) { return 0; }
weak int pthread_cond_wait(void *condition, void *mutex) { return 0; }
weak int pthread_cond_broadcast(void *condition) { return 0; }
