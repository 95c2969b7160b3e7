"""A program that shares a runtime does what it would do with libraries of its own."""

from pathlib import Path

import pytest

from simcore.lab.inputs import SaveFile
from simcore.sandbox.toolchain import dynamic
from tests.shell.conftest import Seat

BINARIES = Path(__file__).with_name("binaries")
NAMES = "signal", "stdio", "stdlib", "unistd"
HEADERS = "".join(f"#include <{name}.h>\n" for name in NAMES)
SORT = 'int main() { int a[] = {2, 1}; qsort(a, 2, 4, (void *)order); printf("%d", *a); }'


def compiled(source):
    seat = Seat()
    assert seat.run(SaveFile("a.c", f"{HEADERS}{source}".encode()), "gcc a.c") == ""
    return seat


@pytest.mark.parametrize(
    ("source", "output", "is_dynamic"),
    [
        (f"int order(int *a, int *b) {{ return *a - *b; }} {SORT}", "1", True),
        (f"long order(int *a, int *b) {{ return *a - *b; }} {SORT}", "1", False),
        ('int (*say[])(const char *) = {puts}; int main() { say[0](getenv("USER")); }',
         "student\n", True),
        ('_Thread_local int n = 7; void on(int s) { n += s; }'
         'int main() { signal(SIGALRM, on); alarm(1); pause(); printf("%d", n); }', "21", True),
        ('int main() { if (!fork()) printf("child"); }', "child", False),
    ],
)  # fmt: skip
def test_only_a_program_that_could_tell_the_difference_is_static(source, output, is_dynamic):
    seat = compiled(source)
    assert seat.run("./a.out") == output
    assert bool(dynamic.sizes(seat.lab.files.read("a.out"))) == is_dynamic


def test_the_library_uses_the_operator_new_of_a_program():
    source = b"""#include <cstdlib>
    namespace std { struct logic_error { logic_error(const char *); void *fields[2]; }; }
    int calls;
    void *operator new(size_t size) { return calls++, malloc(size); }
    int main() { std::logic_error error("a"); return calls; }"""
    assert Seat().run(SaveFile("a.cpp", source), "g++ a.cpp; ./a.out; echo $?") == "1\n"


def test_a_program_whose_function_has_gone_is_refused():
    seat = compiled('int main() { puts("a"); }')
    binary = seat.lab.files.read("a.out").replace(b"\4puts", b"\4gone")
    seat.lab.files.write("a.out", binary, mode=0o755)
    assert seat.run("./a.out; echo $?").endswith("so compile it again\n126\n")


def test_a_stored_binary_still_runs():
    seat = Seat()
    seat.lab.files.write("tour", binary := (BINARIES / "tour").read_bytes(), mode=0o755)
    assert dynamic.sizes(binary)
    assert seat.run("./tour") == "18 2.71828\ndone\n"
