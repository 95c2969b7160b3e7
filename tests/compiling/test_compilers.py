import pytest

from simcore.lab.inputs import SaveFile
from simcore.sandbox.toolchain import archives
from simcore.sandbox.toolchain.lines import SourceLines
from tests.shell.conftest import Seat

CRASHING = b"""#include <assert.h>
#include <stdlib.h>
int share(int total, int parts) {
    return total / parts;
}
int main(int argc, char **argv) {
    int parts = atoi(argv[1]);
    assert(parts >= 0);
    return share(100, parts);
}
"""


@pytest.fixture
def seat():
    return Seat()


def test_the_loaded_module_gives_the_version(seat):
    assert seat.run("gcc --version") == "gcc (GCC) 11.4.1\n"
    assert "command not found" in seat.run("mpicc --version")
    seat.run("module load gcc/13 openmpi")
    assert seat.run("g++ --version; mpicc --version") == "g++ (GCC) 13.2.0\ngcc (GCC) 13.2.0\n"
    assert seat.run("echo __GNUC__ | gcc -E -P -") == "13\n"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("gfortran a.f90", "cannot compile Fortran"),
        ("gcc a.f90", "cannot compile Fortran"),
        ("module load openmpi; mpif90 a.f90", "cannot compile Fortran"),
        ("module load cuda; nvcc a.cu", "cannot compile CUDA"),
        ("gcc -fsanitize=address a.c", "has no sanitizers"),
        ("gcc -m32 a.c", "compiles only 64-bit programs"),
    ],
)
def test_what_cannot_be_compiled_is_refused_in_one_line(seat, line, reason):
    said, status = seat.run(f"{line}; echo $?").splitlines()
    assert (f"the simulator {reason}" in said, status) == (True, "1")


def test_a_socket_is_refused_by_name(seat):
    seat.run(SaveFile("a.c", b"#include <sys/socket.h>\nint main() { return listen(0, 1); }"))
    assert "listen: a compiled program cannot use a network" in seat.run("gcc a.c")


def test_an_error_names_its_line_and_leaves_no_program(seat):
    seat.run(SaveFile("a.c", b"int main(void) {\r\n    return missing;\r\n}\r\n"))
    assert seat.run("gcc a.c 2>&1 | head -1").startswith("a.c:2:12: error: ")
    assert seat.run("ls") == "a.c\n"


def test_the_compiler_sees_only_what_the_student_may(seat):
    seat.run(SaveFile("a.c", f'#include "{__file__}"'.encode()))
    assert "No such file or directory" in seat.run("gcc a.c")
    seat.run("echo 'int x;' > h.h; chmod 0 h.h; echo '#include \"h.h\"' > a.c")
    assert "Permission denied" in seat.run("gcc -c a.c")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_why_names_the_line_of_a_crash(seat, level):
    seat.run(SaveFile("a.c", CRASHING), f"gcc {level} a.c -o a")
    assert seat.run("./a 0", "why").endswith("at a.c:4: it divided a whole number by zero.\n")
    assert seat.run("./a -1", "why").endswith("a crashed at a.c:8: an assertion failed.\n")
    seat.run("sbatch --wait --wrap ./a")
    assert seat.run("why").endswith("a crashed at a.c:7: it followed a null pointer.\n")


def test_a_handler_finds_the_computation_stopped(seat):
    source = b"""#include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    volatile long step;
    void save(int signal) {
        long seen = step;
        usleep(20000);
        printf("%d %d\\n", seen > 0, seen == step);
        exit(3);
    }
    int main(void) { signal(SIGTERM, save); while (step < 200000000) step++; }"""
    seat.run(SaveFile("a.c", source), "gcc -O2 a.c")
    assert seat.run("timeout --preserve-status 0.01 ./a.out; echo $?") == "1 1\n3\n"


def test_a_prompt_is_seen_before_the_program_waits(seat):
    source = b"""#include <stdio.h>
    int main(void) { int n; printf("n? "); scanf("%d", &n); printf("%d\\n", 2 * n); }"""
    seat.run(SaveFile("a.c", source), "gcc a.c")
    assert "n? " in seat.screen("./a.out") + seat.lab.prompt.text
    assert seat.run("21").endswith("42\n")


def test_an_archive_keeps_long_names_and_odd_sizes():
    members = [("a.o", b"1"), ("a_rather_long_name.o", b"22"), ("another_long_name_too.o", b"")]
    packed = archives.pack(members)
    assert archives.unpack(packed) == members
    with pytest.raises(ValueError, match="cut short"):
        archives.unpack(packed[:-61])


@pytest.mark.parametrize("table", [b"", b"\xff" * 40, b"\x20\0\0\0\4\0\x10\0\0\0" + bytes(30)])
def test_a_damaged_line_table_names_no_line(table):
    section = b"\x0b.debug_line" + table
    assert SourceLines(b"\0asm\1\0\0\0\0" + bytes([len(section)]) + section).first([9]) is None


PROTECTED = rb"""#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv) {
    char *literal = "constant", *null = argv[argc], word[9] = "variable";
    MPI_Status status; MPI_Comm all = MPI_COMM_WORLD; MPI_Init(&argc, &argv);
    switch (atoi(argv[1])) {
    case 1: strcpy(literal, argv[1]); break;
    case 2: memset(null + 8, 0, argc); break;
    case 3: write(1, null + 8, 8); break;
    case 4: read(0, literal, 4); break;
    case 5: MPI_Send(null + 8, 8, MPI_CHAR, 0, 0, all); break;
    case 6: MPI_Sendrecv(word, 8, MPI_CHAR, 0, 0, literal, 8, MPI_CHAR, 0, 0, all, &status); break;
    case 7: MPI_Allgather(word, 8, MPI_CHAR, literal, 8, MPI_CHAR, all); break;
    case 8: MPI_Sendrecv(literal, 8, MPI_CHAR, 0, 0, word, 8, MPI_CHAR, 0, 0, all, &status);
    }
    return MPI_Finalize();
}
"""


def test_protected_memory_crashes_the_program_and_never_the_sandbox():
    seat = Seat()
    seat.run(SaveFile("a.c", PROTECTED))
    seat.run("module load gcc openmpi; mpicc -w a.c -o a")
    assert "a.c:9: it wrote to a string literal" in " ".join(seat.run("./a 1; why").split())
    assert "a.c:10: it followed a null pointer" in " ".join(seat.run("./a 2; why").split())
    each = "for n in 3 4 5 6 7 8; do ./a $n < a.c; echo $? >> statuses; done &> /dev/null"
    assert seat.run(f"{each}; cat statuses").split() == ["139"] * 5 + ["0"]


def test_a_nested_function_is_explained(seat):
    seat.run(SaveFile("a.c", b"int main(void) { int inner(void) { return 1; } }"))
    assert "The simulator cannot nest functions" in seat.run("gcc a.c")


def test_a_crash_behind_an_adapter_has_its_line(seat):
    functions = "".join(f"long f{n}(int *cell) {{\n return *cell + {n}; }}\n" for n in range(30))
    table = f"void *all[] = {{{', '.join(f'f{n}' for n in range(30))}}};\n"
    main = "int main(int n, char **v) { return ((int (*)(void *, int))all[n])(0, 1); }"
    seat.run(SaveFile("a.c", f"{functions}{table}{main}".encode()))
    assert "a.c:4: it followed a null pointer" in seat.run("gcc a.c; ./a.out; why")


def test_fork_after_threads_says_that_it_cannot(seat):
    source = b"""#include <pthread.h>
    #include <unistd.h>
    void *idle(void *given) { return given; }
    int main(void) { pthread_t id; pthread_create(&id, 0, idle, 0); return fork() == -1; }"""
    seat.run(SaveFile("a.c", source))
    said, status = seat.run("gcc a.c; ./a.out; echo $?").splitlines()
    assert ("cannot copy a process that has used threads" in said, status) == (True, "1")


def test_wall_leaves_out_what_gcc_would_not_say(seat):
    source = "int main(int count) { int n; if (count) n = 1; return n; }"
    seat.run(f"echo '{source}' > a.c")
    assert "uninitialized" not in seat.run("gcc -Wall -c a.c")
    assert "uninitialized" in seat.run("gcc -Wall -O2 -c a.c")
