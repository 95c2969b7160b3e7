# Locks on files, a file that is mapped for writing, and memory and a semaphore that have names.
cat > s.c <<'END'
#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
    int fd = open("data", O_RDWR | O_CREAT, 0644), total = 0;
    setbuf(stdout, NULL);
    if (!strcmp(argv[1], "add")) {
        flock(fd, LOCK_EX);
        read(fd, &total, sizeof total);
        usleep(50000);
        total += atoi(argv[2]);
        pwrite(fd, &total, sizeof total, 0);
    } else if (!strcmp(argv[1], "parts")) {
        struct flock lock = {F_WRLCK, SEEK_SET, 10, 30};
        fcntl(fd, F_SETLK, &lock);
        fcntl(fd, F_SETLK, &(struct flock){F_UNLCK, SEEK_SET, 20, 10});
        if (!fork()) {
            for (int at = 5; at < 45; at += 10)
                printf("%d ", fcntl(fd, F_SETLK, &(struct flock){F_RDLCK, SEEK_SET, at, 1}) ? errno : 0);
            lock = (struct flock){F_WRLCK, SEEK_SET, 22, 0};
            fcntl(fd, F_GETLK, &lock);
            printf("held from %ld for %ld by parent %d, flock %d\n", (long)lock.l_start, (long)lock.l_len,
                   lock.l_pid == getppid(), flock(fd, LOCK_EX | LOCK_NB));
            return 0;
        }
        wait(NULL);
    } else if (!strcmp(argv[1], "map")) {
        char *text = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        close(fd);
        usleep(50000);
        text[atoi(argv[2])] = '#';
    } else {
        fd = shm_open("/c_shared_files", O_RDWR | O_CREAT, 0600);
        ftruncate(fd, sizeof(int));
        int *count = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (argc > 2) return printf("left %d, %d\n", *count, shm_unlink("/c_shared_files")), 0;
        sem_t *gate = sem_open("/c_shared_files", O_CREAT, 0600, 0);
        if (!fork()) return *count = 41, sem_post(sem_open("/c_shared_files", 0));
        sem_wait(gate);
        printf("%d, again %d\n", ++*count, sem_open("/c_shared_files", O_CREAT | O_EXCL, 0600, 0) == SEM_FAILED);
        sem_unlink("/c_shared_files");
    }
}
END
gcc -w s.c -o s
for n in 1 20 300; do ./s add $n & done; wait; od -An -td4 data
./s parts
echo abc > data; ./s map 0 & ./s map 2; wait; cat data
./s named; ./s named later
