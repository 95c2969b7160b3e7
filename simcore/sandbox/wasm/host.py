"""Takes turns of launches. It keeps the latest unfinished ones alive, and rebuilds the others."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator
from hashlib import blake2b
from time import process_time
from typing import Any, ClassVar, Final

from msgspec import convert, msgpack

from simcore.sandbox.guests import GUESTS, translation
from simcore.sandbox.launches import Answer, Progress, Question, Replay, Turn
from simcore.sandbox.toolchain import plans
from simcore.sandbox.wasm import (  # noqa: F401 - most of them add calls
    compiler,
    forks,
    libc,
    loading,
    processes,
    threads,
    wasi_files,
)
from simcore.sandbox.wasm.cpython import image
from simcore.sandbox.wasm.cpython.memory import MOST_COPIED_BYTES, ForkCopies
from simcore.sandbox.wasm.engine import InvalidModuleError, Module
from simcore.sandbox.wasm.footprint import held_bytes
from simcore.sandbox.wasm.laps import DivergedError
from simcore.sandbox.wasm.launch import AHEAD, MEMORY_LIMIT, MOST_MEMORY, Launch
from simcore.sandbox.wasm.mpi import calls  # noqa: F401 - adds calls
from simcore.sandbox.wasm.mpi.operations import Tally
from simcore.sandbox.wasm.wasi import ERRNO, HANDLERS

Ask = Callable[[Question], Answer]

_MOST_MODULES: Final = 64
_MOST_LIVE: Final = 512
_MOST_LIVE_BYTES: Final = 512 << 20
_THREAD_BYTES: Final = 256 << 10
_MOST_WEIGHT: Final = MOST_MEMORY * 5 // 4

_PRIVATE_CALLS: Final = (
    "args_sizes_get", "args_get", "environ_sizes_get", "environ_get", "clock_time_get",
    "fd_fdstat_get", "protect_memory", "identify",
)  # fmt: skip
AHEAD.update({name: handler for name, handler in HANDLERS.items() if name[1] in _PRIVATE_CALLS})

_modules: OrderedDict[str, Module] = OrderedDict()
_live: OrderedDict[str, Launch] = OrderedDict()


class _Weight:
    """By how much this process has grown in a launch's turns."""

    running: ClassVar["tuple[Launch, int] | None"] = None
    """The launch that has its turn, and what the process may hold meanwhile."""

    def __init__(self, launch: Launch) -> None:
        self.bytes = 0


def weigh_running(held: int) -> None:
    if (running := _Weight.running) and held > running[1]:
        running[0].must_pause = True


def _run(launch: Launch, ask: Ask, reached: int) -> bool:
    weight = launch.part(_Weight)
    others = held_bytes() - weight.bytes
    _Weight.running = launch, others + _MOST_WEIGHT
    is_blocked, obstacle = False, ""
    try:
        is_blocked = launch.run(ask, reached)
    except DivergedError:
        obstacle = "it began before the simulator was upgraded, and must be started again"
    finally:
        _Weight.running = None
    weight.bytes = held_bytes() - others
    if (obstacle or launch.must_pause) and not launch.has_ended:
        ask(Question(max(launch.now, reached), 0, "limit", [obstacle or MEMORY_LIMIT]))
        for process in launch.processes:
            process.has_ended = True
    return is_blocked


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
    is_blocked = _run(launch, recording, turn.reached)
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
    while len(_live) > 1 and _are_too_many_live():
        _live.popitem(last=False)[1].close()


def _are_too_many_live() -> bool:
    memory = sum(max(_counted_bytes(each), each.part(_Weight).bytes) for each in _live.values())
    disk = sum(each.part(ForkCopies).bytes for each in _live.values())
    return len(_live) > _MOST_LIVE or memory > _MOST_LIVE_BYTES or disk > MOST_COPIED_BYTES


def _counted_bytes(launch: Launch) -> int:
    return launch.used_memory + _THREAD_BYTES * sum(len(each.threads) for each in launch.processes)


def _rebuild(turn: Turn, ask: Ask) -> Launch:
    def fetch(name: str) -> Any:
        return ask(Question(0, 0, name, [])).value

    def module_of(name: str) -> Module:
        module = _modules.pop(name, None) or _load(name, lambda: fetch(f".binary {name}"))
        _modules[name] = module
        if len(_modules) > _MOST_MODULES:
            _modules.popitem(last=False)
        return module

    module = module_of(program := turn.description.program)
    others = {
        rank.program: module_of(rank.program) for rank in turn.description.ranks if rank.program
    }
    handlers = defaultdict(lambda: lambda *_args: ERRNO["ENOSYS"], HANDLERS)
    record = _answers(convert(fetch(".record"), Replay))
    launch = Launch(turn.description, module, handlers, record, others)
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
    return loading.load(binary())
