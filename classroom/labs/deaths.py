"""Finding the lab that kills its worker, for example by using up the memory.

Until a loaded lab has finished some work, `Lab.deaths` is one higher while the lab has its turn.
A worker that dies cannot lower it again, and the next worker sees that.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from threading import Lock

from classroom.labs.models import Lab

# After so many deaths the lab's next input is refused, and then it is not even loaded.
UNTIL_REFUSED, UNTIL_SET_ASIDE = 2, 4

_one_suspect_at_a_time = Lock()
# Labs whose count is too high because the database failed, not because a worker died.
_miscounted: set[int] = set()


@contextmanager
def counting(lab_id: int, is_cleared: Callable[[], bool]) -> Iterator[int]:
    """Yield the number of workers that have died during this lab's turns."""
    row = Lab.objects.filter(pk=lab_id)
    deaths = 0 if lab_id in _miscounted else row.values_list("deaths", flat=True).get()
    # Labs that share the blame for one death take turns, so that only one is blamed for the next.
    with _one_suspect_at_a_time if deaths else nullcontext():
        _miscounted.add(lab_id)
        row.update(deaths=deaths + 1)
        try:
            yield deaths
        finally:
            row.update(deaths=0 if is_cleared() else deaths)
            _miscounted.discard(lab_id)
