"""Makes a student's binary ready to run."""

from simcore.sandbox.toolchain import dynamic, instructions, sends
from simcore.sandbox.wasm import runtimes, translator
from simcore.sandbox.wasm.engine import InvalidModuleError, Module
from simcore.sandbox.wasm.padding import padded


def load(binary: bytes) -> Module:
    try:
        return _load(binary)
    except (ValueError, LookupError):
        raise InvalidModuleError("it is damaged, or was not made by this compiler") from None


def _load(binary: bytes) -> Module:
    wasm, runtime, end = instructions.without_waits(binary), None, 0
    if sizes := dynamic.sizes(wasm):
        if not (found := runtimes.find(wasm)):
            raise InvalidModuleError("it needs libraries that are not here, so compile it again")
        wasm, end = dynamic.placed(
            sends.with_queued_sends(wasm), sizes[0], runtimes.interface(found[0])
        )
        runtime = runtimes.module(found[0])
    (code, origins), moved = padded(wasm), len(wasm) - len(binary)
    if translator.is_risky(wasm):
        module = Module.from_machine_code(translator.translate_apart(code), runtime)
    else:
        module = Module.from_wasm(code, runtime)
    module.least_bytes, module.origin = end, lambda offset: origins.of(offset) - moved
    return module
