"""Takes turns of launches. It keeps the latest unfinished ones alive, and rebuilds the others."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from hashlib import blake2b
from time import process_time
from typing import Any, Final

from msgspec import convert, msgpack

from simcore.sandbox.guests import GUESTS, translation
from simcore.sandbox.launches import Answer, Progress, Question, Replay, Turn
from simcore.sandbox.toolchain import instructions, plans
from simcore.sandbox.wasm import compiler, forks, libc, processes, threads, wasi_files  # noqa: F401 - add calls
from simcore.sandbox.wasm.cpython import image
from simcore.sandbox.wasm.engine import InvalidModuleError, Module
from simcore.sandbox.wasm.launch import Launch
from simcore.sandbox.wasm.mpi import calls  # noqa: F401 - adds calls
from simcore.sandbox.wasm.mpi.operations import Tally
from simcore.sandbox.wasm.wasi import ERRNO, HANDLERS

Ask = Callable[[Question], Answer]

_MOST_MODULES: Final = 64
_MOST_LIVE: Final = 512
_MOST_LIVE_BYTES: Final = 512 << 20
_THREAD_BYTES: Final = 256 << 10

_modules: OrderedDict[str, Module] = OrderedDict()
_live: OrderedDict[str, Launch] = OrderedDict()


def take_turn(turn: Turn, ask: Ask) -> Progress:
    if turn.description.program == plans.PROGRAM:
        return compiler.take_turn(turn, ask)
    began, state = process_time(), blake2b(turn.state.encode(), digest_size=16)

    caught_up: list[float] = []

    def recording(question: Question) -> Answer:
        if not caught_up:
            caught_up.append(process_time())
        state.update(msgpack.encode(answer := ask(question)))
        return answer

    try:
        launch = _live.pop(turn.state, None) or _rebuild(turn, ask)
    except InvalidModuleError as error:
        for rank in range(len(turn.description.ranks)):
            ask(Question(0, rank, "refuse", [str(error).partition("\n")[0][:200]]))
        return Progress("", 0, [], False, process_time() - began)
    launch.expect(turn.signals)
    state.update(msgpack.encode(turn.signals))
    was_replaying = launch.is_replaying(turn.reached)
    is_blocked = launch.run(recording, turn.reached)
    # A long replay takes turns like any other work, and the lab sees nothing of them.
    usage = [each for each in launch.take_usage() if each.time >= turn.reached]
    state.update(f"{launch.now} {launch.cost}".encode())
    reached, until = max(launch.now, turn.reached), launch.next_event
    activity, traffic = launch.lanes.activity(launch.now), launch.part(Tally).traffic()
    _keep(state.hexdigest(), launch)
    spent = process_time() - began
    replayed = [*caught_up, began + spent][0] - began if was_replaying else 0
    return Progress(
        state.hexdigest(), reached, usage, is_blocked, spent, replayed, until, activity, traffic
    )


def _keep(state: str, launch: Launch) -> None:
    if launch.has_ended:
        launch.close()
        return
    _live[state] = launch
    while len(_live) > 1 and (len(_live) > _MOST_LIVE or _live_bytes() > _MOST_LIVE_BYTES):
        _live.popitem(last=False)[1].close()


def _live_bytes() -> int:
    return sum(
        each.used_memory + _THREAD_BYTES * sum(len(process.threads) for process in each.processes)
        for each in _live.values()
    )


def _rebuild(turn: Turn, ask: Ask) -> Launch:
    def fetch(name: str) -> Any:
        return ask(Question(0, 0, name, [])).value

    program = turn.description.program
    module = _modules.pop(program, None) or _load(program, lambda: fetch(".binary"))
    _modules[program] = module
    if len(_modules) > _MOST_MODULES:
        _modules.popitem(last=False)
    handlers = defaultdict(lambda: lambda *_args: ERRNO["ENOSYS"], HANDLERS)
    launch = Launch(turn.description, module, handlers, _answers(convert(fetch(".record"), Replay)))
    if any(turn.description.preludes):
        for process, prelude in zip(launch.processes, fetch(".preludes"), strict=True):
            process.prelude += msgpack.decode(prelude, type=list[Answer]) if prelude else []
            for answer in process.prelude:
                answer.time += process.spec.started
            process.prelude.append(Answer(0, 0))  # it lasts until MPI starts
    for process in launch.processes:
        if program == "python":
            image.start(process)
        else:
            launch.new_thread(process, process.spec.started).fiber.start("_start")
            if ("batchlab", "fork") in module.imports and len(launch.processes) == 1:
                forks.keep_history(process)
    return launch


def _answers(replay: Replay) -> Iterator[Answer]:
    for page in replay.pages:
        for answer in msgpack.decode(page, type=list[Answer]):
            if part := answer.excerpt:
                answer.value = memoryview(replay.files[part.file])[part.start :][: part.size]
            yield answer


def _load(program: str, binary: Callable[[], bytes]) -> Module:
    if program in GUESTS:
        return Module.from_translation(translation(program), metered=GUESTS[program].metered)
    wasm = binary()
    try:
        return Module.from_wasm(instructions.without_waits(wasm))
    except (ValueError, LookupError):
        raise InvalidModuleError("it is damaged, or was not made by this compiler") from None
