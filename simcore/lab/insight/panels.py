"""Works out what has changed in the panels that a browser has open."""

from collections.abc import Collection, Iterator
from typing import Final

from simcore.cluster.jobs import Job
from simcore.cluster.nodes import NodeTable
from simcore.lab import files
from simcore.lab.insight import replies, schedule
from simcore.lab.insight.replies import Delta, JobView, NodeRun, ReservationView
from simcore.lab.lab import Lab
from simcore.lab.queries import FileEntry
from simcore.units import DAY, Millis

MAX_OWN_JOBS: Final = 500
MAX_LIVE_JOBS: Final = 1000
MAX_ENDED_JOBS: Final = 300
_LOOKS_BACK: Final = 2 * DAY


class Watcher:
    """Remembers what it has sent. A new one sends everything."""

    def __init__(self, panels: Collection[str]) -> None:
        self._panels = set(panels)
        self._table: NodeTable | None = None
        self._layout: replies.Layout | None = None
        self._revision: int | None = None
        self._seen_until: Millis | None = None
        self._jobs: dict[int, JobView] = {}
        self._omitted = 0
        self._reservations: list[ReservationView] = []
        self._nodes: set[NodeRun] = set()
        self._files: dict[str, FileEntry] | None = None
        self._files_version = -1

    def changes(self, lab: Lab) -> list[Delta]:
        panels, controller = self._panels - lab.hidden, lab.world.controller
        deltas: list[Delta] = []
        if panels & {"schedule", "map"} and self._revision != controller.revision:
            self._revision = controller.revision
            deltas += self._layout_changes(lab)
            if "schedule" in panels:
                deltas += self._schedule_changes(lab)
            if "map" in panels:
                deltas += self._map_changes(lab)
        if "files" in panels and self._files_version != lab.world.fs.version:
            self._files_version = lab.world.fs.version
            deltas += self._file_changes(lab)
        return deltas

    def _layout_changes(self, lab: Lab) -> Iterator[Delta]:
        controller = lab.world.controller
        if self._table is not controller.nodes:
            self._table, layout = controller.nodes, schedule.layout(controller)
            if layout != self._layout:
                self._layout, self._seen_until = layout, None
                self._jobs, self._nodes, self._reservations = {}, set(), []
                yield layout

    def _schedule_changes(self, lab: Lab) -> Iterator[Delta]:
        first = self._seen_until is None
        jobs, omitted = shown_jobs(lab, self._jobs, self._seen_until)
        changed = [view for view in jobs.values() if self._jobs.get(view.id) != view]
        removed = [job_id for job_id in self._jobs if job_id not in jobs]
        if first or changed or removed or omitted != self._omitted:
            yield replies.JobsDelta(changed, removed, omitted)
        self._jobs, self._omitted, self._seen_until = jobs, omitted, lab.now
        reservations = schedule.reservations(lab.world.controller)
        if reservations != self._reservations:
            self._reservations = reservations
            yield replies.ReservationsDelta(reservations)

    def _map_changes(self, lab: Lab) -> Iterator[Delta]:
        runs = schedule.node_runs(lab)
        if changed := [run for run in runs if run not in self._nodes]:
            yield replies.NodesDelta(changed)
        self._nodes = set(runs)

    def _file_changes(self, lab: Lab) -> Iterator[Delta]:
        listing, before = files.list_home(lab), self._files
        self._files = {entry.path: entry for entry in listing.entries}
        changed = [entry for entry in listing.entries if (before or {}).get(entry.path) != entry]
        removed = [path for path in before or () if path not in self._files]
        if before is None or changed or removed:
            yield replies.FilesDelta(
                listing.home, changed, removed, before is None, listing.truncated, listing.laptop
            )


def shown_jobs(
    lab: Lab, known: dict[int, JobView], since: Millis | None
) -> tuple[dict[int, JobView], int]:
    """The jobs that the schedule shows, given those `known` at `since`, and how many it omits."""
    controller, user = lab.world.controller, lab.session.user
    recent = controller.history(since=lab.now - _LOOKS_BACK if since is None else since)
    if since is None:
        recent = [*controller.history(users=[user]), *recent]
    fresh = {job.id: job for job in recent}
    own = [job_id for job_id, view in known.items() if view.own and job_id not in fresh]
    ended = [job_id for job_id, view in known.items() if not view.own and job_id not in fresh]
    live: list[int] = []
    for job in fresh.values():
        (own if job.user == user else ended if job.finished else live).append(job.id)
    live.sort(key=lambda job_id: not fresh[job_id].nodes)
    kept = [*sorted(own)[-MAX_OWN_JOBS:], *sorted(ended)[-MAX_ENDED_JOBS:], *live[:MAX_LIVE_JOBS]]
    views = {}
    for job_id in sorted(kept):
        before, current = known.get(job_id), fresh.get(job_id)
        if before and (current is None or _unchanged(before, current)):
            views[job_id] = before
        elif current:
            views[job_id] = schedule.job_view(lab, current)
    return views, max(0, len(live) - MAX_LIVE_JOBS)


def _unchanged(view: JobView, job: Job) -> bool:
    """Whether the view still holds. Only a pending job's place depends on other jobs."""
    same_run = bool(job.nodes) and view.start == job.start and view.time_limit == job.limit
    same_run &= not (job.active and (job.pauses or job.leaving))  # its end may have moved
    return same_run and view.state == job.shown_state.value and view.name == job.name
