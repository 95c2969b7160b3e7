"""The lab worker. It keeps labs loaded, and gives each request its turn.

Its own thread takes only turns that last milliseconds. A helper thread takes over a lab for
anything slower, such as a load, a checkpoint, a rewind or a command's long step. A runner does the
labs' calls.
"""

import logging
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from time import monotonic, thread_time

import msgspec
from django import db
from django.conf import settings
from django.utils.translation import gettext as _

import simcore.programs
import simcore.slurm
from classroom.background.database import (
    DATABASE_TROUBLE,
    forget_dead_connection,
    is_disk_full,
    one_commit,
)
from classroom.background.faults import surviving
from classroom.background.watchdog import time_limit
from classroom.labs import deaths, history, notify, storage
from classroom.labs.calls import Calls, LoadBlob, Order, Reply
from classroom.labs.exchange import News, Report, Request
from classroom.labs.feedback import grader
from classroom.labs.garbage import Garbage
from classroom.labs.loaded import LoadedLab, write_steps
from classroom.labs.protocol import Trouble
from classroom.labs.runner import Runner
from classroom.labs.turn import TURN_SECONDS, Turn, is_slow, leave_out
from classroom.lib.modules import import_all
from simcore.shell.kernel.process import LongStep

HELPERS = 6
IDLE_CHECKPOINT_SECONDS, IDLE_UNLOAD_SECONDS = 60, 600
# Only large labs are unloaded to save memory, so that they cannot push out everyone else's.
LARGE, MOST_MEMORY = 2 * 1024 * 1024, 256 * 1024 * 1024
# CPU seconds of the whole process, after which a turn counts as stuck.
OWN_LIMIT, HELPER_LIMIT = 10.0, 120.0
# A lab that has had a long step is left to helpers for this long, since giving one up costs a load.
SLOW_SECONDS = 60
# Each try that fails leaves out what crashed, or has lost a step to another worker.
MOST_TRIES = 40

logger = logging.getLogger(__name__)
_requests = msgspec.msgpack.Decoder(Request)


class HeldError(Exception):
    """The lab cannot go on just now. The text is for its student."""


class Worker:
    def __init__(
        self,
        publish: Callable[[Sequence[News]], None] = notify.publish,
        send_order: Callable[[Order, LoadBlob], None] | None = None,
    ) -> None:
        """Without `send_order`, it has a runner of its own."""
        self._publish = publish
        self._labs: dict[int, LoadedLab] = {}
        # The labs that helpers have. Their requests are dropped, and their sessions woken later.
        self._with_helper: set[int] = set()
        self._dropped: set[int] = set()
        self._slow_until: dict[int, float] = {}
        self._helpers = ThreadPoolExecutor(HELPERS, "helper")
        self.runner = Runner(self.receive)
        self._calls = Calls(send_order or self.runner.submit)
        self._counts, self._unload_at = Counter(turns=0, loads=0, crashes=0), 0.0
        self._garbage = Garbage()

    @staticmethod
    def preload() -> None:
        """The simulator imports each command on first use, which a whole worker would wait for."""
        import_all(simcore.shell, simcore.slurm, simcore.programs, simcore.lab)

    @property
    def statistics(self) -> dict[str, int]:
        return {**self._counts, "labs_loaded": len(self._labs)}

    def serve(self, *packed: bytes) -> None:
        waiting = deque[Request]()
        for each in packed:
            with surviving("the lab worker"):
                waiting.append(_requests.decode(each))
        while waiting:
            with surviving("the lab worker"):
                self._serve_batch(waiting)

    def receive(self, reply: Reply) -> None:
        if self._calls.receive(reply):
            self._publish([(reply.lab, None)])

    def _serve_batch(self, waiting: deque[Request]) -> None:
        """Serve the first few requests with one commit and one message.

        Each of those costs as much as a small command. If anything goes wrong, helpers try the
        requests again one by one, so that each gets its own answer.
        """
        batch: dict[int, Request] = {}
        reports: dict[int, Report] = {}
        spent, is_stored = 0.0, False
        with surviving("the lab worker"), suppress(db.IntegrityError):
            with one_commit() if len(waiting) > 1 else nullcontext():
                while waiting and waiting[0].lab not in batch and spent <= TURN_SECONDS:
                    request, began = waiting.popleft(), thread_time()
                    if request.lab in self._with_helper:
                        self._dropped.add(request.lab)
                        continue
                    batch[request.lab] = request
                    if report := self._try_quickly(request):
                        reports[request.lab], report.cpu_seconds = report, thread_time() - began
                    spent += thread_time() - began
                write_steps([self._labs[lab_id] for lab_id in reports])
            is_stored = True
        if not is_stored:
            for lab_id in reports:
                del self._labs[lab_id]
            reports.clear()
            if waiting and not batch:  # No transaction could begin, so the first goes without.
                self._serve_batch(deque([waiting.popleft()]))
        for lab_id, request in batch.items():
            with surviving("the lab worker"):
                if lab_id in reports:
                    self._follow_up(request)
                else:
                    self._ask_helper(request)
        if reports:
            self._publish(list(reports.items()))

    def _try_quickly(self, request: Request) -> Report | None:
        """Take the turn in this thread. None means that it needs a helper."""
        if not (lab := self._labs.get(request.lab)):
            return None
        # Repeats pile up when a worker is behind, and would keep it behind if they were work.
        if (last := lab.last_report) and last.session == request.session and last.id >= request.id:
            return last
        if not lab.is_trusted or lab.id in self._slow_until or is_slow(lab, request):
            return None
        if not (report := self._try(lab, request)):
            write_steps([lab])  # Those that it has finished, whose jobs and grades are written.
        return report

    def _follow_up(self, request: Request) -> None:
        """Start the work that must wait until the turn is stored. A failure drops the lab."""
        lab = self._labs.pop(request.lab)
        if request.writes:
            self._calls.order(lab)
        self._labs[lab.id] = lab
        if lab.needs_storing:
            self._hand_over(lab.id, partial(self._store, lab))

    def _ask_helper(self, request: Request) -> None:
        self._hand_over(request.lab, partial(_guarded, request, partial(self._help, request)))

    def _hand_over(self, lab_id: int, work: Callable[[], Report | None]) -> None:
        def run() -> None:
            report = None
            with surviving("a lab worker's helper"):
                forget_dead_connection()
                report = work()
            self._with_helper.remove(lab_id)
            if report:
                self._publish([(lab_id, report)])
            if lab_id in self._dropped:
                self._dropped.discard(lab_id)
                self._publish([(lab_id, None)])

        self._with_helper.add(lab_id)
        self._helpers.submit(run)

    def _help(self, request: Request) -> Report | None:
        def is_trusted() -> bool:
            return request.lab in self._labs and self._labs[request.lab].is_trusted

        is_counted = request.writes and not is_trusted()
        with deaths.counting(request.lab, is_trusted) if is_counted else nullcontext(0) as died:
            if died >= deaths.UNTIL_SET_ASIDE:
                logger.error("A lab that kills workers is set aside", extra={"lab": request.lab})
                raise HeldError(_("This lab cannot be opened. The fault has been reported."))
            for _try in range(MOST_TRIES):
                lab = self._labs.get(request.lab) or self._load(request)
                if died >= deaths.UNTIL_REFUSED:
                    died, new = 0, [e for e in request.inputs if not lab.has_applied(request, e)]
                    if new or request.questions or request.tick:
                        logger.error("A lab keeps killing its worker", extra={"lab": lab.id})
                        leave_out(request, new[0] if new else next(iter(request.questions), None))
                        lab.is_trusted = True
                is_copied = is_slow(lab, request)
                report = self._try(lab, request, by_helper=True)
                self._garbage.note(lab, is_copied=is_copied)
                if report:
                    if lab.needs_storing:
                        self._store(lab)
                    return report
        return None

    def _load(self, request: Request) -> LoadedLab:
        self._counts["loads"] += 1
        with time_limit(HELPER_LIMIT):
            lab = LoadedLab(request.lab, writes=request.writes)
        if lab.stored_bytes > settings.LAB_STORAGE and grader().oldest_queued(lab.id):
            raise HeldError(_("This lab is full. It will go on once your work has been marked."))
        # The browser may be ahead of a database that was restored from a backup.
        request.seen = None if (request.seen or 0) > lab.number else request.seen
        return lab

    def _try(self, lab: LoadedLab, request: Request, *, by_helper: bool = False) -> Report | None:
        """Take the turn. None means that it must be tried again with the lab loaded afresh."""
        self._labs.pop(lab.id, None)
        is_stale = request.refresh and history.last_step(lab.id)[0] != lab.number
        if is_stale or lab.number < (request.seen or 0) or (request.writes and not lab.writes):
            return None
        self._counts["turns"] += 1
        lab.is_hurried = not by_helper
        turn = Turn(lab, request, self._calls.take(lab) if request.writes else None)
        try:
            with time_limit(HELPER_LIMIT if by_helper else OWN_LIMIT):
                report = turn.take()
                if by_helper and request.writes:
                    write_steps([lab])
                    self._calls.order(lab)
        except LongStep:
            self._slow_until[lab.id] = monotonic() + SLOW_SECONDS
            return None
        except Exception as error:
            # A failed statement spoils the transaction that the worker's own turns share.
            if isinstance(error, DATABASE_TROUBLE if by_helper else db.Error):
                raise
            if isinstance(error, db.IntegrityError):
                return None  # Another worker has written the step.
            logger.exception("The simulator crashed", extra={"lab": lab.id, "step": lab.number + 1})
            self._counts["crashes"] += 1
            if request.crashes > 1:
                raise
            leave_out(request, turn.doing)
            return None
        lab.is_trusted |= bool(request.inputs or request.tick) and not lab.simulation.busy
        lab.last_report = report if len(report.message) < history.PAGE_SIZE // 8 else None
        self._labs[lab.id], lab.used_at = lab, monotonic()
        return report

    def _store(self, lab: LoadedLab, *, unload: bool = False) -> None:
        self._labs.pop(lab.id, None)
        lab.checkpoint()
        if storage.is_crowded(lab.stored_bytes):
            storage.prune(lab.id)
        elif unload:
            self._calls.forget(lab.id)
        else:
            self._labs[lab.id] = lab

    def unload_idle(self) -> None:
        """Checkpoint idle labs, and unload the least recently used while there are too many."""
        if (now := monotonic()) < self._unload_at:
            return
        self._unload_at, memory = now + 1, 0
        self._slow_until = {lab: end for lab, end in self._slow_until.items() if end > now}
        labs = [lab for lab in list(self._labs.values()) if lab.id not in self._with_helper]
        for place, lab in enumerate(sorted(labs, key=lambda each: -each.used_at)):
            size, idle = lab.memory, now - lab.used_at
            memory += size
            is_heavy = size > LARGE and memory > MOST_MEMORY
            unload = is_heavy or place >= settings.LABS_PER_WORKER or idle > IDLE_UNLOAD_SECONDS
            is_due = idle > IDLE_CHECKPOINT_SECONDS and lab.writes and lab.checkpointed < lab.number
            if (unload or is_due) and len(self._with_helper) < HELPERS * 4:
                self._hand_over(lab.id, partial(self._store, lab, unload=unload))
        self._garbage.collect_if_large()

    def close(self) -> None:
        """Checkpoint every lab, so that the next release has no journal to replay."""
        self._helpers.shutdown()
        self.runner.close()
        for lab in list(self._labs.values()):
            with surviving("a lab's last checkpoint"):
                lab.checkpoint()


def _guarded(request: Request, work: Callable[[], Report | None]) -> Report | None:
    """Count what the work costs, and turn its failure into a report for the student."""
    began, report = thread_time(), None
    with surviving("the lab worker"):
        try:
            report = work()
        except Exception as error:
            text = _("This lab cannot be opened. The fault has been reported.")
            if isinstance(error, HeldError):
                text = str(error)
            elif is_disk_full(error):
                text = _("The server's disk is full. Your work is safe, and will go on later.")
            elif isinstance(error, DATABASE_TROUBLE):
                text = _("The server cannot store anything just now. Your work is safe.")
            else:
                logger.exception("A lab cannot be loaded or stored", extra={"lab": request.lab})
            message = msgspec.json.encode(Trouble(text))
            report = Report(request.session, request.id, message, disk_full=is_disk_full(error))
            if isinstance(error, DATABASE_TROUBLE):
                raise
    if report:
        report.cpu_seconds = thread_time() - began
    return report
