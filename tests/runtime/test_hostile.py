"""Binaries that no compiler would make."""

import random
from inspect import signature

import pytest
from wasmtime import wat2wasm

from simcore.sandbox import shared_sandbox
from simcore.sandbox.wasm import host
from tests.runtime.conftest import run

MEMORY = '(memory (export "memory") 1)'
START = '(func (export "_start"))'
WRITE = '"wasi_snapshot_preview1" "fd_write"'


def status_of(lab, binary):
    lab.files.write("odd", bytes(binary), mode=0o755)
    said = run(lab, "./odd < probe > out; echo $?")
    assert "sandbox failed" not in said
    assert "more real time or memory" not in said
    return int(said.split()[-1])


@pytest.mark.parametrize(
    ("parts", "status"),
    [
        (MEMORY + START, 0),
        (START, 126),
        (MEMORY, 126),
        (f'(memory (export "memory") 60000) {START}', 126),
        (f"{MEMORY} (memory 16000) (memory 16000) {START}", 126),
        (f"{MEMORY} (table 100000000 funcref) {START}", 126),
        (f'(import "a" "b" (memory 1)) {START}', 126),
        (f'(import "a" "b" (global i32)) {MEMORY} {START}', 126),
        (f'(import "a" "b" (func (param v128))) {MEMORY} {START}', 126),
        (f'(import "a" "b" (func (param exnref))) {MEMORY} {START}', 126),
        (f'(import "a" "b" (tag)) {MEMORY} {START}', 126),
        (f'{MEMORY} (tag (export "t")) (func (export "_start") (result v128) unreachable)', 126),
        (f'{MEMORY} (func (export "_start") (param i32))', 126),
        (f'{MEMORY} (global (export "_start") i32 (i32.const 0))', 126),
        (f"{MEMORY} {START} (func $loop (loop (br 0))) (start $loop)", 126),
        (f'{MEMORY} (func $deep (export "_start") (call $deep))', 139),
        (f'(import {WRITE} (func $f)) {MEMORY} (func (export "_start") (call $f))', 139),
        (
            '(import "env" "memory" (memory 1 1 shared)) (func (export "_start")'
            "(drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 1000))))",
            134,
        ),
        (f'(tag $t) {MEMORY} (func (export "_start") (throw $t))', 139),
        (
            f"(type $a (array i8)) {MEMORY}"
            '(func (export "_start") (drop (array.new_default $a (i32.const 2000000000))))',
            126,
        ),
    ],
)
def test_an_odd_module_is_refused_or_crashes_alone(lab, parts, status):
    assert status_of(lab, wat2wasm(f"(module {parts})")) == status


def test_damaged_bytes_never_harm_the_sandbox(lab):
    whole = wat2wasm(
        f"(module (import {WRITE} (func $write (param i32 i32 i32 i32) (result i32))) {MEMORY}"
        '(data (i32.const 0) "\\08\\00\\00\\00\\01\\00\\00\\00a") (func (export "_start")'
        "(drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))))"
    )
    chance, statuses = random.Random(0), set()
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[chance.randrange(8, len(whole))] = chance.randrange(256)
        statuses.add(status_of(lab, damaged))
    assert {0, 126} <= statuses <= {0, 126, 134, 139}


def arity(handler):
    inner = [cell.cell_contents for cell in getattr(handler, "__closure__", None) or ()]
    function = next(filter(callable, inner), handler)
    kinds = [each.kind for each in signature(function).parameters.values()]
    return 6 if any(kind.name == "VAR_POSITIONAL" for kind in kinds) else len(kinds) - 1


@pytest.mark.parametrize("name", sorted(host.HANDLERS), ids=":".join)
def test_a_host_call_takes_any_arguments(lab, name):
    chance, count = random.Random(str(name)), arity(host.HANDLERS[name])
    small, odd = [0, 0, 1, 1, 2, 3, 3, 4, 5, 8, 64], [-1, 65535, 1 << 31, (1 << 63) - 1, -(1 << 63)]
    text = "probe\\00/\\00..\\00\\ff\\fe/tmp/x" + "\\08\\00\\00\\00\\04\\00\\00\\00" * 9
    for kind, pool in ("i32", small), ("i64", small + odd), ("i64", small * 3 + odd):
        calls = [
            " ".join(f"({kind}.const {chance.choice(pool)})" for _ in range(count))
            for _ in range(12)
        ]
        module = (
            f'(module (import "{name[0]}" "{name[1]}" (func $f (param {f"{kind} " * count})))'
            f'{MEMORY} (data (i32.const 0) "{text}") (func (export "_start")'
            f"{' '.join(f'(call $f {each})' for each in calls)}))"
        )
        lab.files.write("odd", bytes(wat2wasm(module)), mode=0o755)
        said = run(lab, "timeout -s KILL 5 ./odd < probe > out; echo over")
        lab.files.chmod(lab.files.cwd, 0o700)  # One of the calls may have changed its mode.
        assert said.endswith("over\n")
        assert "sandbox failed" not in said
        assert "more real time or memory" not in said


def test_a_long_function_is_translated_apart_and_runs(lab):
    body = "(drop (i32.const 1))" * 20_000
    assert status_of(lab, wat2wasm(f'(module {MEMORY} (func (export "_start") {body}))')) == 0
    assert (
        status_of(lab, wat2wasm(f'(module {MEMORY} (func (export "_start") {body} drop))')) == 126
    )


def test_forks_that_copy_too_much_are_stopped_and_the_sandbox_lives(lab):
    script = """import multiprocessing, time
shared = bytearray(200_000_000)
def spoil(_):
    shared[::4096] = b"x" * len(shared[::4096])
    time.sleep(1)
multiprocessing.Pool(16).map(spoil, range(16))"""
    lab.files.write("s.py", script.encode())
    shared_sandbox().take_losses()
    assert "a program gets 1 GB of real memory" in run(lab, "python3 s.py")
    assert shared_sandbox().take_losses() == 0
