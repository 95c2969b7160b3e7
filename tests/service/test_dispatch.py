"""Which queue carries a request."""

import pytest
from django.utils import timezone
from msgspec import msgpack

from classroom.background.models import Process
from classroom.connections import dispatch
from classroom.labs.exchange import Request


@pytest.mark.django_db
@pytest.mark.parametrize("workers", [0, 1, 2, 5, 12, 13])
def test_one_message_goes_to_each_worker_with_the_labs_that_it_has(workers, settings, monkeypatch):
    settings.REDIS_URL, sent = "redis://unused", {}
    monkeypatch.setattr(
        dispatch, "send_message", lambda queue, _kind, *batch: sent.update({queue: batch})
    )
    for number in range(workers):
        Process.objects.create(
            name=f"worker@{number}", role="worker", seen_at=timezone.now(), statistics={}
        )
    dispatcher = dispatch.Dispatcher()
    dispatcher.count_workers()
    for lab in range(100):
        dispatcher.send(Request(lab, 1, 1, timezone.now()))
    dispatcher.forward()

    def owner(queue):
        return int(queue.removeprefix("labs.")) % (workers or settings.LAB_QUEUES)

    labs = {queue: [msgpack.decode(each)["lab"] for each in batch] for queue, batch in sent.items()}
    assert len(labs) == min(workers or settings.LAB_QUEUES, settings.LAB_QUEUES)
    assert sorted(lab for several in labs.values() for lab in several) == list(range(100))
    for queue, several in labs.items():
        assert {owner(dispatch.queue_name(lab)) for lab in several} == {owner(queue)}
