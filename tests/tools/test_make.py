"""What cannot be compared with GNU Make. tests/cases/make holds what can."""

from random import Random

import pytest

PIECES = r"""
a b % %.o %.c : :: &: ; | = := += ?= != $ $$ $@ $< $^ $(A) $(A:a=b) $( ) ( , # \ . ./ A
ifeq ifdef else
endif define endef export override include -include vpath .PHONY: .SUFFIXES: .SECONDEXPANSION:
.INTERMEDIATE: .DEFAULT: .ONESHELL: $(eval $(call $(foreach $(if $(word $(shell $(file true @ - +
""".split()  # noqa: SIM905
LINES = [
    "a: b",
    "b: a",
    "a:: b",
    "a b &: c",
    "%.o: %.c",
    "%: %.o",
    "\ttrue",
    "\tfalse",
    "c: a.o | b",
]


def make(host, makefile, words=""):
    host.files.write("Makefile", makefile.encode())
    return host.run(f"make {words}")


def test_a_file_written_in_the_same_instant_is_still_the_newer(host):
    output = make(
        host, "out: in ; cp in out", "-f /dev/null -q; touch in; make; make; touch in; make"
    )
    assert output.endswith("cp in out\nmake: 'out' is up to date.\ncp in out\n")


@pytest.mark.parametrize(
    ("makefile", "words", "message"),
    [
        ("lib.a: lib.a(a.o)", "", "does not support archive members"),
        ("load x.so", "", "does not support the directive 'load'"),
        ("$(guile 1)", "", "does not support the function 'guile'"),
        ("all:", "--trace", "does not support the option '--trace'"),
        ("f = $(call f)\n$(f)", "", "nested too deeply"),
        (
            "f = $(eval x: A += $$(eval A := $$(call f)))$(eval B := $$(call f))\n$(f)",
            "",
            "too deeply",
        ),
        ("f = $(eval $$(call f):)\n$(f)", "", "nested too deeply"),
        ("f = $(eval x: A := $$(call f))\n$(f)", "", "nested too deeply"),
        ("include Makefile", "", "include each other without end"),
        ("all: ; @$(MAKE) -s", "", "started itself 50 times"),
        ("Makefile: F ; @touch $@\nF:", "", "is remade every time"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(host, makefile, words, message):
    assert message in make(host, makefile, words)
    assert host.status == 2


def test_a_value_that_keeps_doubling_is_stopped(host):
    make(host, "A := x\n" + "A := $A$A\n" * 40 + "all: ; touch done")
    assert host.status
    assert not host.files.find("done")


def test_a_signal_deletes_the_half_made_target(host):
    makefile = "out: ; @echo half > $@; sleep 9"
    output = make(host, makefile, "& sleep 1; kill $!; wait; ls")
    assert output.startswith("make: *** Deleting file 'out'\nmake: *** [Makefile:1: out] Termin")
    assert not host.files.find("out")


@pytest.mark.parametrize("seed", range(4))
def test_no_makefile_raises_or_hangs(make_host, seed):
    random = Random(seed)
    for _ in range(25):
        lines = [
            *random.choices(LINES, k=6),
            " ".join(random.choices(PIECES, k=random.randint(1, 4))),
        ]
        random.shuffle(lines)
        host = make_host()
        make(host, "a:\n" + "\n".join(lines), random.choice(["", "-k", "-j2 -k a b", "-n", "-q"]))
        assert host.status in (0, 1, 2), lines
