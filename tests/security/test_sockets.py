"""Every message of the lab's socket as every kind of person, on a running server."""

import asyncio
import json
from contextlib import AsyncExitStack
from typing import get_args

import pytest
import requests
from websockets.exceptions import ConnectionClosed

from classroom.labs import protocol
from simcore.lab.inputs import Input
from tests.client import Tab
from tests.security import rules
from tests.stack import Stack, evaluate

HELLO = {"type": "hello", "sender": 1}
PEOPLE = """
def people():
    course, instructor, members = make_course(7)
    Membership.objects.filter(pk=members[2].pk).update(role="ta")
    Membership.objects.filter(pk=members[3].pk).update(role="ta", status="dropped")
    Membership.objects.filter(pk=members[4].pk).update(status="waiting")
    User.objects.filter(pk=members[6].user_id).update(is_superuser=True, is_staff=True)
    Membership.objects.filter(pk__in=[members[5].pk, members[6].pk]).delete()
    names = ["student", "classmate", "assistant", "dropped assistant", "waiting student",
             "outsider", "administrator", "instructor", "other instructor"]
    everyone = dict(zip(names, [*members, instructor, make_course(0)[1]]))
    return {
        "course": course.pk,
        "lab": lab_for(members[0], assign(course)).pk,
        "places": {name: each.pk for name, each in everyone.items()},
        "cookies": {"visitor": "a=b", **{n: cookie_of(each.user) for n, each in everyone.items()}},
    }
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack("embedded", tmp_path_factory.mktemp("sockets")) as stack:
        stack.classes = evaluate(stack.manage, "[people() for _ in range(7)]", PEOPLE)
        yield stack


@pytest.fixture
def room(stack):
    return stack.classes.pop()


@pytest.fixture
def tab(stack, room):
    return lambda who: Tab(stack.urls, room["cookies"][who], room["lab"])


def tags(*unions):
    return {each.__struct_config__.tag for union in unions for each in get_args(union)}


def test_every_message_has_a_rule():
    assert tags(protocol.ClientMessage) == rules.MESSAGES
    assert tags(protocol.Action, Input) == rules.INPUTS.keys()
    assert tags(protocol.Question) == rules.QUERIES.keys()


def every_message():
    yield from (HELLO, {"type": "ping"}, {"type": "panels", "panels": ["files"]})
    for kind, number, table in (("input", "seq", rules.INPUTS), ("query", "id", rules.QUERIES)):
        for index, (name, (_, fields)) in enumerate(table.items(), 1):
            yield {"type": kind, number: index, kind: {"type": name, **fields}}


async def test_those_who_may_not_watch_are_told_nothing_and_change_nothing(room, tab):
    assert room["cookies"].keys() == rules.EVERYONE
    async with tab("student") as owner:
        before = owner.last
        for who in rules.EVERYONE - rules.WATCHERS:
            async with tab(who).dial() as socket, asyncio.timeout(30):
                try:
                    for message in every_message():
                        await socket.send(json.dumps(message))
                    pytest.fail(f"{who} was sent {await socket.recv()}")
                except ConnectionClosed:
                    assert socket.close_code == protocol.Close.FORBIDDEN, who
        await owner.ask("history")
        assert owner.last == before


def is_denial(error):
    """As against the lab's own answer, such as that there is no such job."""
    return bool(error) and ("read-only" in error or "malformed" in error)


async def test_each_input_and_query_is_taken_only_from_those_whom_its_rule_names(tab):
    async with tab("student") as owner:
        for who in sorted(rules.WATCHERS, key=lambda who: who in rules.OWNER):
            before = owner.last
            async with tab(who) as one:
                await one.open_panels("files")
                for name, (audience, fields) in rules.INPUTS.items():
                    error = await one.send(name, **fields)
                    assert is_denial(error) == (who not in audience), (who, name, error)
                for name, (audience, fields) in rules.QUERIES.items():
                    error = (await one.ask(name, **fields)).get("error")
                    assert is_denial(error) == (who not in audience), (who, name, error)
                assert (one.last == before) == (who not in rules.OWNER)


async def test_one_person_has_at_most_twenty_sockets(tab):
    async with AsyncExitStack() as tabs:
        for _ in range(20):
            await tabs.enter_async_context(tab("student"))
        async with tab("student").dial() as socket, asyncio.timeout(30):
            await socket.wait_closed()
        assert socket.close_code == protocol.Close.TOO_MUCH


def post(stack, room, who, path, **form):
    token = "t" * 32
    with requests.Session() as http:
        http.trust_env = False
        headers = {"Cookie": f"{room['cookies'][who]}; csrftoken={token}", "X-CSRFToken": token}
        answer = http.post(stack.url + path, form, headers=headers, allow_redirects=False)
    assert answer.status_code == 302


@pytest.mark.parametrize("loss", ["demoted", "dropped", "signed out", "second factor"])
async def test_losing_a_right_closes_the_sockets_that_needed_it(stack, room, tab, loss):
    who = "assistant"
    people, place = f"/courses/{room['course']}/people/", room["places"][who]

    def lose():
        match loss:
            case "demoted":
                post(stack, room, "instructor", f"{people}{place}/", name="A", role="student")
            case "dropped":
                post(stack, room, "instructor", f"{people}status/", person=place, status="dropped")
            case "signed out":
                post(stack, room, who, "/accounts/logout/")
            case "second factor":
                user = f"Membership.objects.get(pk={place}).user"
                stack.evaluate(f"{user}.authenticator_set.create(type='totp', data={{}}).pk")

    async with tab(who) as loser, tab("instructor") as keeper:
        await asyncio.to_thread(lose)
        await loser.until(loser.task.done)
        assert loser.close_code == protocol.Close.FORBIDDEN
        assert "lines" in await keeper.ask("history")
        assert keeper.welcomes == 1
