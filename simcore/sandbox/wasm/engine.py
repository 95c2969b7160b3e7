"""wasmtime, reduced to modules and fibers.

Its Python package has no public interface for calls that can be suspended, so this is the one
module that uses `wasmtime._ffi`, and the version is pinned.
"""

import atexit
import ctypes
import mmap
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from struct import Struct, calcsize
from typing import Any, Final, NamedTuple, TypeAlias

import wasmtime
from mypy_extensions import mypyc_attr
from wasmtime import _ffi

from simcore.sandbox.guests import UnpreparedError
from simcore.sandbox.toolchain.target import MOST_TABLES

ffi: Any = _ffi
Import: TypeAlias = tuple[str, str]

RUNTIME: Final = "batchlab-runtime"
"""The name of a module that dynamic programs share."""

_RELOCATE: Final = "__wasm_apply_data_relocs"
_UNITS_A_FUEL: Final = 4
"""Of wasmtime's count, for padded code. That makes its fuel about as dear as other code's."""
_ALL_FUEL: Final = 1 << 60
_STACK_BYTES: Final = 8 << 20
# Python frees a chain of objects by recursion, and cannot tell how much of this stack it has used.
_GUESTS_STACK_BYTES: Final = 64 << 20
_PAGE_BYTES: Final = 65536
_NO_FINALIZER: Final = ctypes.CFUNCTYPE(None, ctypes.c_void_p)()
# wasmtime polls this to learn whether a suspended call may go on. The flag that it is given is a
# string that is empty until then, so polling runs no Python.
_IS_ANSWERED: Final = ctypes.cast(ctypes.CDLL(None).strlen, ctypes.c_void_p).value
# ctypes' pointers and structures would cost ten times as much as the rest of a guest's call. So a
# call is passed as plain addresses, which are offsets in this view of the whole process.
_EVERYTHING: Final = memoryview((ctypes.c_ubyte * (1 << 62)).from_address(0)).cast("B")
_WORDS: Final = _EVERYTHING.cast("Q")
_CALLBACK: Final = ctypes.CFUNCTYPE(None, *[ctypes.c_size_t] * 8)
_protect: Final = ctypes.CDLL(None).mprotect
_protect.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
_FAULT: Final = re.compile(r"memory fault at wasm address (0x[0-9a-f]+)")
# A wasmtime_val_t is a kind and then a union. An i32 is read unsigned, since most are addresses.
_VALUE_FORMATS: Final = {
    kind: f"8x{code}{ctypes.sizeof(ffi.wasmtime_val_t) - 8 - calcsize(code)}x"
    for kind, code in {"i32": "I", "i64": "q", "f32": "f", "f64": "d"}.items()
}
_INSTANCE: Final = Struct("=QI")  # its store, and its number there
_MEMORY: Final = Struct("=B7xQI12x")  # a wasmtime_extern_t for an instance's first memory
_NUMBERS: Final = {name: getattr(wasmtime.ValType, name)() for name in _VALUE_FORMATS}
_RETURNS: Final[list[list[str]]] = [[], ["i32"], ["i64"]]
_RESULTS: Final[dict[str, tuple[int, int]]] = {
    "i32": (ffi.WASMTIME_I32.value, 0xFFFFFFFF),
    "i64": (ffi.WASMTIME_I64.value, (1 << 64) - 1),
}


def _plain(name: str, result: Any, count: int, *, is_long: bool = False) -> Any:
    """One of wasmtime's functions that takes `count` addresses. A long one lets threads run."""
    prototype = ctypes.CFUNCTYPE if is_long else ctypes.PYFUNCTYPE
    return prototype(result, *[ctypes.c_void_p] * count)((f"wasmtime_{name}", ffi.dll))


_poll: Final = _plain("call_future_poll", ctypes.c_bool, 1, is_long=True)
_get_fuel: Final = _plain("context_get_fuel", None, 2)
_get_export: Final = _plain("instance_export_get", ctypes.c_bool, 5)
_define_import: Final = _plain("linker_define", ctypes.c_void_p, 7)
_shared_size: Final = _plain("sharedmemory_data_size", ctypes.c_size_t, 1)
_own_size: Final = _plain("memory_data_size", ctypes.c_size_t, 2)


def _address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents)


class InvalidModuleError(Exception):
    """The bytes are not a program that can be started."""


class Crash(NamedTuple):
    """`code` is NULL_POINTER, READ_ONLY, or wasmtime's name for the trap, if it has one."""

    code: str
    message: str
    frames: list[tuple[str, int]]
    """The function and the offset in the module of each call, innermost first."""


@cache
def _engine(metered: bool, stack_bytes: int = _STACK_BYTES) -> wasmtime.Engine:
    config = wasmtime.Config()
    config.consume_fuel = metered
    config.wasm_relaxed_simd_deterministic = True
    config.wasm_exceptions = config.wasm_memory64 = True
    config.wasm_threads = config.shared_memory = True
    config.memory_may_move = config.parallel_compilation = config.native_unwind_info = False
    config.max_wasm_stack = stack_bytes
    ffi.wasmtime_config_async_stack_size_set(config.ptr(), stack_bytes + (2 << 20))
    return wasmtime.Engine(config)


# A compiled module outlives wasmtime's own, which could then no longer free the engines.
atexit.register(_engine.cache_clear)


@lru_cache(1)
def _shared_type(least_pages: int, most_pages: int, is_64_bit: bool) -> wasmtime.MemoryType:
    return wasmtime.MemoryType(wasmtime.Limits(least_pages, most_pages), is_64_bit, True)


atexit.register(_shared_type.cache_clear)


def translate(wasm: bytes, *, metered: bool) -> bytearray:
    """Machine code for `Module.from_translation`. It is trusted: keep it from students."""
    return wasmtime.Module(_engine(metered), wasm).serialize()


class Module:
    """A program. Each function that it imports suspends its fiber, with the call in `request`.

    A dynamic one imports only from its `runtime`, and a fiber then has an instance of each.
    """

    def __init__(
        self, engine: wasmtime.Engine, module: wasmtime.Module, metered: bool,
        runtime: "Module | None" = None,
    ) -> None:  # fmt: skip
        self.metered, self._module, self._engine, self._runtime = metered, module, engine, runtime
        self._units_a_fuel = _UNITS_A_FUEL if engine is _engine(True) else 1
        self.least_bytes = 0
        """Of memory, if it needs more than it says."""
        self.origin: Callable[[int], int] = int
        """Where an instruction was in the binary that this was made from."""
        self._linker = wasmtime.Linker(self._engine)
        self._linker.allow_shadowing = True
        self._linker_address = _address(self._linker.ptr())
        self._callbacks: list[object] = []
        self._signatures: dict[str, tuple[list[str], list[str]]] = {}
        self.imports: set[Import] = runtime.imports if runtime else set()
        self._borrowed: list[bytes] = []
        self._memory_import: tuple[Import, wasmtime.MemoryType] | None = None
        for item in module.imports:
            name, kind = (item.module, item.name or ""), item.type
            if isinstance(kind, wasmtime.MemoryType):
                self._memory_import = name, kind
            elif runtime:
                self._borrowed.append(name[1].encode())
            elif isinstance(kind, wasmtime.FuncType):
                self._define(name, kind)
        self._exports = {item.name: item for item in module.exports}
        memory = self._memory_import[1] if self._memory_import else self.export_type("memory")
        if not isinstance(memory, wasmtime.MemoryType):
            raise InvalidModuleError("it has no memory")
        self.is_64_bit = memory.is_64

    @classmethod
    def from_wasm(cls, wasm: bytes, runtime: "Module | None" = None) -> "Module":
        """It must be padded."""
        try:
            return cls(_engine(True), wasmtime.Module(_engine(True), wasm), True, runtime)
        except wasmtime.WasmtimeError as error:
            raise InvalidModuleError(str(error)) from None
        except (AssertionError, UnicodeError):  # of wasmtime's Python package
            raise InvalidModuleError("it imports or exports something of an unknown kind") from None

    @classmethod
    def from_machine_code(cls, code: bytes, runtime: "Module | None" = None) -> "Module":
        """What `translate` gave for a padded module."""
        return cls(_engine(True), wasmtime.Module.deserialize(_engine(True), code), True, runtime)

    @classmethod
    def from_translation(cls, path: Path, *, metered: bool, is_runtime: bool = False) -> "Module":
        stack_bytes = _GUESTS_STACK_BYTES if metered else _STACK_BYTES
        engine = _engine(True) if is_runtime else _engine(metered, stack_bytes)
        try:
            return cls(engine, wasmtime.Module.deserialize_file(engine, str(path)), metered)
        except wasmtime.WasmtimeError:  # it is damaged, or was made for another processor
            path.unlink(missing_ok=True)
            raise UnpreparedError(path.name) from None

    def export_type(self, name: str) -> object:
        if item := self._exports.get(name):
            return item.type
        return self._runtime and self._runtime.export_type(name)

    def _define(self, name: Import, kind: wasmtime.FuncType) -> None:
        parameters, results = _signature(kind)
        if set(parameters) - set(_VALUE_FORMATS) or results not in _RETURNS:
            raise InvalidModuleError(f"it imports {name[1]} with an unknown type")
        callback = _CALLBACK(_Call(name, parameters, results).suspend)
        self._callbacks.append(callback)
        callback = ctypes.cast(callback, ffi.wasmtime_func_async_callback_t)
        self.imports.add(name)
        owner, function = [part.encode() for part in name]
        _check(
            ffi.wasmtime_linker_define_async_func(
                self._linker.ptr(), owner, len(owner), function, len(function), kind.ptr(),
                callback, None, _NO_FINALIZER,
            )
        )  # fmt: skip

    def signature(self, function: str) -> tuple[list[str], list[str]]:
        if function not in self._signatures:
            kind = self.export_type(function)
            assert isinstance(kind, wasmtime.FuncType)
            self._signatures[function] = _signature(kind)
        return self._signatures[function]

    def new_memory(self, most_bytes: int) -> "Memory":
        """A module that imports its memory can have threads, which share it."""
        if not self._memory_import:
            return Memory(most_bytes, None)
        limits = self._memory_import[1].limits
        pages = min(most_bytes // _PAGE_BYTES, limits.max or most_bytes)
        if pages < (least := max(limits.min, -(-self.least_bytes // _PAGE_BYTES))):
            raise InvalidModuleError("it needs too much memory")
        bounded = _shared_type(least, pages, self.is_64_bit)
        return Memory(most_bytes, wasmtime.SharedMemory(self._engine, bounded))


class Memory:
    """`view` has the exact size, so Python checks every address that a guest hands over."""

    def __init__(self, most_bytes: int, shared: wasmtime.SharedMemory | None) -> None:
        self.most_bytes, self.shared = most_bytes, shared
        self.address = 0
        self.view = memoryview(b"")
        self.lowest, self.constants = 0, range(0)
        """Touching `view` below the one, or writing to the other, would end this process."""
        self._constants_start = self._constants_end = 0  # a range is slow to ask
        self.lent: list[tuple[int, int]] | None = None
        """If it is kept: the address and size of each part that the host may have written to."""

    def protect(self, lowest: int, constants: range) -> None:
        """The guest then traps there."""
        if self.lowest or not lowest <= constants.start <= constants.stop <= len(self.view):
            raise ValueError(constants)
        if constants.start % _PAGE_BYTES or constants.stop % _PAGE_BYTES:
            raise ValueError(constants)
        self.lowest, self.constants = lowest, constants
        self._constants_start, self._constants_end = constants.start, constants.stop
        _protect(self.address, lowest, 0)
        _protect(self.address + constants.start, len(constants), mmap.PROT_READ)

    def is_readable(self, address: int, size: int) -> bool:
        return (self.lowest if size else 0) <= address <= address + size <= len(self.view)

    def is_writable(self, address: int, size: int) -> bool:
        end = address + size
        is_constant = address < self._constants_end and end > self._constants_start
        is_writable = self.lowest <= address <= end <= len(self.view) and not is_constant
        if is_writable and self.lent is not None:
            self.lent.append((address, size))
        return is_writable

    def release(self) -> None:
        """Once its fibers are closed."""
        self.view, self.shared = memoryview(b""), None

    def text_at(self, address: int) -> str:
        """The start of a C string, made safe to show."""
        if address < self.lowest:
            return ""
        data = bytes(self.view[address : address + 200]).partition(b"\0")[0]
        return "".join(filter(str.isprintable, data.decode(errors="replace")))

    def _resize(self, size: int) -> None:
        if size != len(self.view):
            self.view = _EVERYTHING[self.address : self.address + size]


class _Call:
    """One of the functions that a module imports."""

    def __init__(self, name: Import, parameters: list[str], results: list[str]) -> None:
        self._name = name
        self._read = Struct("<" + "".join([_VALUE_FORMATS[p] for p in parameters])).unpack_from
        self._result_kind, self._result_mask = _RESULTS[results[0]] if results else (0, 0)

    def suspend(
        self, _env: int, _caller: int, args: int, _n: int, out: int, _m: int, _trap: int, later: int
    ) -> None:
        fiber = _running[0]
        fiber.request = self._name, self._read(_EVERYTHING, args)
        fiber._look()
        fiber._result, fiber._result_mask, _WORDS[fiber._flag >> 3] = out, self._result_mask, 0
        if self._result_mask:
            _WORDS[out >> 3] = self._result_kind
        _WORDS[later >> 3], _WORDS[(later >> 3) + 1] = _IS_ANSWERED or 0, fiber._flag


@mypyc_attr(allow_interpreted_subclasses=True)
class Fiber:
    """An instance of a module with a stack of its own, which runs one call at a time."""

    def __init__(self, module: Module, memory: Memory, slice_fuel: int) -> None:
        """`resume` comes back after `slice_fuel`, so that other fibers can have a turn."""
        self.memory, self.slice_fuel, self._metered = memory, slice_fuel, module.metered
        self.request: tuple[Import, tuple[Any, ...]] | None = None
        self.crash: Crash | None = None
        self.returned: int | None = None
        self.fuel = 0
        """Spent so far: for padded code a measure of time, and else a count of instructions."""
        self._store = wasmtime.Store(module._engine)
        self._store.set_limits(
            memory.most_bytes, table_elements=1 << 18, tables=MOST_TABLES, memories=1
        )
        self._context = self._store._context()
        self._context_address, self._cell = _address(self._context), ctypes.c_uint64()
        self._flag = ctypes.addressof(self._cell)
        self._result = self._result_mask = self._yields = self._future_address = 0
        self._memory_address = 0  # of wasmtime's handle
        self._future: Any = None
        self._own_memory: Any = None
        self._trap = ctypes.POINTER(ffi.wasm_trap_t)()
        self._error = ctypes.POINTER(ffi.wasmtime_error_t)()
        self._instances: list[Any] = []
        self._module, self._units_a_fuel = module, module._units_a_fuel
        if module.metered:
            interval = slice_fuel * self._units_a_fuel
            _check(ffi.wasmtime_context_fuel_async_yield_interval(self._context, interval))
            self._store.set_fuel(_ALL_FUEL)
        is_new_memory = not memory.address
        self._give_memory(module._runtime or module)
        if module._runtime:
            self._instantiate(module._runtime)
            self._borrow(module)
        self._instantiate(module)
        if is_new_memory and _RELOCATE in module._exports:
            self.start(_RELOCATE)
            self._finish_setting_up()
        self._find_memory()

    def _give(self, module: Module, name: bytes, owner: bytes = b"env") -> None:
        """Make `_item` one of the module's imports."""
        names = owner, len(owner), name, len(name)
        if _define_import(module._linker_address, self._context_address, *names, _ITEM):
            raise InvalidModuleError("it imports something that it cannot have")

    def _give_memory(self, module: Module) -> None:
        if (shared := self.memory.shared) and module._memory_import:
            # The package's own conversion of a shared memory passes the wrong pointer.
            _item.kind, _item.of.sharedmemory = ffi.WASMTIME_EXTERN_SHAREDMEMORY, shared.ptr()
            owner, name = [part.encode() for part in module._memory_import[0]]
            self._give(module, name, owner)

    def _borrow(self, module: Module) -> None:
        """Give the program what it imports from this fiber's instance of its runtime."""
        runtime = ctypes.addressof(self._instances[0])
        for name in module._borrowed:
            if not _get_export(self._context_address, runtime, name, len(name), _ITEM):
                raise InvalidModuleError("it needs something that its libraries lack")
            self._give(module, name)
        # wasmtime wraps a shared memory in an instance each time that it is imported, and aborts at
        # a fault if a store has two. So this is a handle on the one made just before the runtime.
        store, number = _INSTANCE.unpack_from(_EVERYTHING, runtime)
        _MEMORY.pack_into(_EVERYTHING, _ITEM, ffi.WASMTIME_EXTERN_MEMORY.value, store, number - 1)
        self._give(module, b"memory")

    def _instantiate(self, module: Module) -> None:
        linker = module._linker.ptr()
        self._instances.insert(0, ffi.wasmtime_instance_t())
        outputs = self._outputs(self._instances[0])
        self._begin(
            ffi.wasmtime_linker_instantiate_async(
                linker, self._context, module._module.ptr(), *outputs
            )
        )
        self._finish_setting_up()

    def _finish_setting_up(self) -> None:
        """A start function only sets memory up. One that calls out or runs long is not ours."""
        while not self._poll():
            if self.request or self.fuel > 100_000_000:
                self.close()
                raise InvalidModuleError("it runs before it is started")
        if self.crash:
            raise InvalidModuleError(self.crash.message)

    def _find_memory(self) -> None:
        if shared := self.memory.shared:
            data = ffi.wasmtime_sharedmemory_data(shared.ptr())
            self._memory_address = _address(shared.ptr())
        else:
            self._own_memory = self._export("memory", ffi.WASMTIME_EXTERN_MEMORY).memory
            data = ffi.wasmtime_memory_data(self._context, self._own_memory)
            self._memory_address = ctypes.addressof(self._own_memory)
        self.memory.address = _address(data) if data else 0
        self._look()

    def _begin(self, future: Any) -> None:
        self._future, self._future_address = future, _address(future)

    @property
    def memories(self) -> list[Memory]:
        """Each place where its memory is mapped."""
        return [self.memory]

    def _outputs(self, *first: Any) -> list[Any]:
        return [ctypes.byref(each) for each in (*first, self._trap, self._error)]

    def _export(self, name: str, kind: Any) -> Any:
        item, text = ffi.wasmtime_extern_t(), name.encode()
        context, found = self._context_address, ctypes.addressof(item)
        for instance in self._instances:
            is_there = _get_export(context, ctypes.addressof(instance), text, len(text), found)
            if is_there and item.kind == kind.value:
                return item.of
        raise InvalidModuleError(f"it does not export {name}")

    def set_global(self, name: str, value: int) -> None:
        """Only between calls."""
        target = self._export(name, ffi.WASMTIME_EXTERN_GLOBAL).global_
        kind = self._module.export_type(name)
        assert isinstance(kind, wasmtime.GlobalType)
        values = _values([_name(kind.content)], [value])
        _check(ffi.wasmtime_global_set(self._context, target, values))

    def signature(self, pointer: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The types of the parameters and results of a C function. Only between calls."""
        table = self._export("__indirect_function_table", ffi.WASMTIME_EXTERN_TABLE).table
        item = ffi.wasmtime_val_t()
        is_there = ffi.wasmtime_table_get(self._context, table, pointer, item)
        if not is_there or item.kind != ffi.WASMTIME_FUNCREF.value or not item.of.funcref.store_id:
            raise InvalidModuleError("it calls something that is not a function")
        parameters, results = _signature(wasmtime.Func._from_raw(item.of.funcref).type(self._store))
        return tuple(parameters), tuple(results)

    def grow_memory(self, size: int) -> None:
        """Only between calls, and only a memory that is not shared."""
        pages = -(-(size - len(self.memory.view)) // _PAGE_BYTES)
        _check(ffi.wasmtime_memory_grow(self._context, self._own_memory, pages, ctypes.c_uint64()))
        self._look()

    def start(self, function: str, *args: int) -> None:
        """Begin a call, which runs at the next `resume`."""
        self._function = self._export(function, ffi.WASMTIME_EXTERN_FUNC).func
        parameters, results = self._module.signature(function)
        if len(parameters) != len(args) or results not in _RETURNS:
            raise InvalidModuleError(f"its {function} has the wrong type")
        self._args, self._returned = _values(parameters, args), ffi.wasmtime_val_t()
        self._begin(
            ffi.wasmtime_func_call_async(
                self._context, self._function, self._args, len(args), self._returned,
                len(results), *self._outputs(),
            )
        )  # fmt: skip

    def resume(self, result: int = 0) -> bool:
        """Answer the `request`, if there is one, and go on. True once the call is over."""
        if self.request:
            self.request, _WORDS[self._flag >> 3] = None, 1
            if self._result_mask:
                _WORDS[(self._result >> 3) + 1] = result and result & self._result_mask
        if not self._poll():
            return False
        self._look()
        value = self._returned
        self.returned = value.of.i64 if value.kind == ffi.WASMTIME_I64.value else value.of.i32
        return True

    def _poll(self) -> bool:
        _running[:] = [self]
        if not _poll(self._future_address):
            if not self.request:
                # The store cannot be asked in mid-call, but it yields after each whole slice.
                self._yields += 1
                self.fuel = max(self.fuel, self._yields * self.slice_fuel)
            return False
        ffi.wasmtime_call_future_delete(self._future)
        self._future = None
        if self._trap:
            trap = wasmtime.Trap._from_ptr(self._trap)
            frames = [(frame.func_name or "", self._origin(frame)) for frame in trap.frames[:30]]
            self.crash = Crash(self._trap_name(trap), trap.message, frames)
        elif self._error:
            self.crash = Crash("", str(wasmtime.WasmtimeError._from_ptr(self._error)), [])
        return True

    def _origin(self, frame: wasmtime.Frame) -> int:
        return 0 if frame.module_name == RUNTIME else self._module.origin(frame.module_offset)

    def _trap_name(self, trap: wasmtime.Trap) -> str:
        if self.memory.lowest and (fault := _FAULT.search(trap.message)):
            if (address := int(fault[1], 16)) < _PAGE_BYTES:
                return "NULL_POINTER"
            if address in self.memory.constants:
                return "READ_ONLY"
        return trap.trap_code.name if trap.trap_code else ""

    def _look(self) -> None:
        if self._metered:
            _get_fuel(self._context_address, _FUEL_LEFT)
            self.fuel = max(self.fuel, (_ALL_FUEL - int(_fuel_left.value)) // self._units_a_fuel)
        if self._own_memory is not None:
            self.memory._resize(_own_size(self._context_address, self._memory_address))
        elif self._memory_address:
            self.memory._resize(_shared_size(self._memory_address))

    def close(self) -> None:
        """After this, nothing may hold a part of the memory's view."""
        if self._future:
            ffi.wasmtime_call_future_delete(self._future)
            self._future = None
        if not self.memory.shared:
            self.memory.view = memoryview(b"")
        self._store.close()


_running: Final[list[Fiber]] = []
# Compiled code frees a local at its last use, even if its address is still needed.
_item: Final = ffi.wasmtime_extern_t()
_ITEM: Final = ctypes.addressof(_item)
_fuel_left: Final = ctypes.c_uint64()
_FUEL_LEFT: Final = ctypes.addressof(_fuel_left)


def _signature(kind: wasmtime.FuncType) -> tuple[list[str], list[str]]:
    return list(map(_name, kind.params)), list(map(_name, kind.results))


def _name(kind: wasmtime.ValType) -> str:
    """Asking wasmtime for the name of an unusual type aborts the process."""
    same = ffi.wasmtime_wasm_valtype_equal
    return next((name for name, each in _NUMBERS.items() if same(kind.ptr(), each.ptr())), "other")


def _values(kinds: Sequence[str], numbers: Sequence[int]) -> Any:
    values = (ffi.wasmtime_val_t * max(len(numbers), 1))()
    for value, kind, number in zip(values, kinds, numbers, strict=False):
        if kind not in _RESULTS:
            raise InvalidModuleError("it takes something other than whole numbers")
        value.kind, mask = _RESULTS[kind]
        value.of.i64 = number & mask
    return values


def _check(error: Any) -> None:
    if error:
        raise InvalidModuleError(str(wasmtime.WasmtimeError._from_ptr(error)))
