"""Backups, through `batchlab manage`, between real databases."""

import asyncio
from pathlib import Path

import pytest

from tests.client import Browser, Tab, lab_id_in
from tests.stack import Stack, evaluate

STORED = sorted((Path(__file__).parent / "stored").glob("*.backup"))

CONTENTS = """
import hashlib, msgspec
from django.apps import apps

def contents():
    kept = [m for m in apps.get_models() if m._meta.app_label not in ("background", "sessions")]
    return {m._meta.label: [m.objects.count(), digest(m)] for m in kept}

def digest(model):
    rows = (msgspec.json.encode(row, order="sorted") for row in model.objects.values_list())
    return hashlib.sha256(b"".join(sorted(rows))).hexdigest()
"""
SIGN_IN = """
def owners():
    from classroom.labs.models import Lab
    return [[cookie_of(lab.membership.user), lab.pk] for lab in Lab.objects.order_by("pk")]
"""
STORE = """
def store():
    from classroom.courses.models import Course
    from classroom.labs import material
    for course in Course.objects.all():
        material.add(course, [material.prepare("example.org/a", "a", b"kept", is_repository=False)])
"""


def contents(stack):
    return evaluate(stack.manage, "contents()", CONTENTS)


async def test_a_class_moves_from_the_embedded_default_to_postgresql_and_back(tmp_path):
    backup = str(tmp_path / "class.backup")
    with Stack("embedded", tmp_path / "old", demo=True) as old:
        evaluate(old.manage, "store()", STORE)
        browser = Browser(old.url)
        lab = lab_id_in(await asyncio.to_thread(browser.open, old.links["scheduling"]))
        async with Tab(old.urls, browser.cookie, lab) as tab:
            await tab.run("echo moved > note")
            old.manage("backup", backup)
        with pytest.raises(RuntimeError, match="already has accounts"):
            old.manage("restore", backup)
        assert old.stop() == {"serve": 0}
        old.manage("backup", backup)
        expected = contents(old)
    assert expected["grading.Result"][0] > 0

    with Stack("real", tmp_path / "new", workers=1) as new:
        assert set(new.stop().values()) == {0}
        new.manage("restore", backup)
        assert contents(new) == expected
        new.manage("backup", backup)
        new.start()
        cookie = next(
            cookie for cookie, pk in evaluate(new.manage, "owners()", SIGN_IN) if pk == lab
        )
        async with Tab(new.urls, cookie, lab) as moved:
            assert moved.screen == tab.screen
            assert await moved.run("cat note") == "moved\n"
            assert await moved.run("curl -s example.org/a; echo") == "kept\n"
        assert new.evaluate("seed_sandboxes(1)")["students"][0]["lab"] > lab

    back = Stack("embedded", tmp_path / "back")
    back.manage("restore", backup)
    assert contents(back) == expected


def test_a_damaged_backup_is_refused_and_leaves_the_database_empty(tmp_path):
    stack, whole = Stack("embedded", tmp_path), STORED[0].read_bytes()
    flipped = whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]
    for damaged in (b"", b"PGDMP", whole[: len(whole) // 2], flipped):
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(
            RuntimeError, match=r"batchlab manage: this .*(damaged|incomplete|not a)"
        ):
            stack.manage("restore", "damaged")
    assert "Restored" in stack.manage("restore", str(STORED[0]))
