"""Who came nearest to the best result. Students see aliases, which they cannot trace back."""

from dataclasses import dataclass

from django.utils.crypto import salted_hmac

from classroom.courses.models import Assignment, Membership

SHOWN = 20

_QUALITIES = """Amber Bold Brisk Calm Clever Cosmic Daring Eager Gentle Golden Jolly Keen Lively
    Lucky Mellow Nimble Patient Polar Quiet Rapid Silver Steady Swift Witty""".split()  # noqa: SIM905
_ANIMALS = """Badger Bison Crane Dolphin Falcon Gecko Heron Ibex Jaguar Koala Lemur Lynx Marten
    Narwhal Ocelot Otter Panda Puffin Raven Seal Tapir Walrus Wombat Zebra""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Entry:
    rank: int
    alias: str
    score: float
    is_mine: bool
    # Only for staff.
    name: str


def alias(assignment_id: int, membership_id: int) -> str:
    """A made-up name. Each assignment has its own, so one guess does not unmask a whole term."""
    digest = salted_hmac("leaderboard", f"{assignment_id}:{membership_id}").digest()
    quality, animal = _QUALITIES[digest[0] % len(_QUALITIES)], _ANIMALS[digest[1] % len(_ANIMALS)]
    return f"{quality} {animal} {digest[2] % 90 + 10}"


def leaderboard(assignment: Assignment, viewer: Membership) -> list[Entry]:
    """The top entries and the viewer's own. Equal scores share a rank."""
    scored = assignment.standings.filter(membership__in=assignment.course.students)
    rows = scored.exclude(score=None).order_by("score", "improved_at")
    entries = []
    ranks: dict[float, int] = {}
    for place, row in enumerate(rows.values_list("membership", "membership__name", "score"), 1):
        student, name, score = row
        assert score is not None
        rank, is_mine = ranks.setdefault(score, place), student == viewer.pk
        if place <= SHOWN or is_mine:
            shown_name = viewer.course.distinct_name(student, name) if viewer.is_staff else ""
            entries.append(Entry(rank, alias(assignment.pk, student), score, is_mine, shown_name))
    return entries
