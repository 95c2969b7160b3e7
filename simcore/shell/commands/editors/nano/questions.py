"""The keys of nano's status bar, while it asks something."""

from typing import Final

from simcore.shell.commands.editors.desk import Desk, EditError
from simcore.shell.commands.editors.document import completed
from simcore.shell.commands.editors.nano import filing, finding
from simcore.shell.commands.editors.nano.state import Nano, Question

_MAX_ANSWER: Final = 2000
_ONE_KEY: Final = {"y": "y", "Y": "y", "n": "n", "N": "n", "^C": ""}


def press(nano: Nano, desk: Desk, question: Question, key: str) -> None:
    if question.topic.endswith("?"):
        choices = _ONE_KEY | ({"a": "a", "A": "a"} if nano.replacing else {})
        if key in choices:
            nano.question = None
            _decide(nano, desk, question, choices[key])
    elif key in ("^C", "Enter"):
        nano.question = None
        _accept(nano, desk, question, key == "^C")
    elif not _edit(question, key):
        _choose(nano, desk, question, key)


def type_text(question: Question, text: str) -> None:
    if not question.topic.endswith("?") and len(question.answer) + len(text) <= _MAX_ANSWER:
        question.answer = question.answer[: question.at] + text + question.answer[question.at :]
        question.at += len(text)


def _edit(question: Question, key: str) -> bool:
    answer, at = question.answer, question.at
    places = {"Left": max(at - 1, 0), "Right": at + 1, "Home": 0, "End": len(answer)}
    if len(key) == 1:
        type_text(question, key)
    elif key in places:
        question.at = min(places[key], len(answer))
    elif key == "Backspace":
        question.answer, question.at = answer[: places["Left"]] + answer[at:], places["Left"]
    elif key == "Delete":
        question.answer = answer[:at] + answer[at + 1 :]
    elif key == "^K":
        question.answer = answer[:at] if at < len(answer) else ""
        question.at = len(question.answer)
    else:
        return False
    return True


def _choose(nano: Nano, desk: Desk, question: Question, key: str) -> None:
    """A key of the question's own menu."""
    match question.topic, key:
        case "write" | "read", "Tab":
            nano.ask(question.topic, completed(desk.proc, question.answer))
        case "write", "M-D":
            nano.document.is_dos = not nano.document.is_dos
        case "write", "M-A":
            nano.joins = "" if nano.joins == "Append" else "Append"
        case "write", "M-P":
            nano.joins = "" if nano.joins == "Prepend" else "Prepend"
        case "search" | "replace", "M-C":
            nano.is_case_sensitive = not nano.is_case_sensitive
        case "search" | "replace", "M-R":
            nano.is_regex = not nano.is_regex
        case "search", "M-B":
            nano.is_backwards = not nano.is_backwards
        case "search" | "replace", "^R":
            question.topic = "replace" if question.topic == "search" else "search"
        case "search" | "replace", "Up" | "Down":
            nano.ask(question.topic, nano.sought * (key == "Up"))
        case "search" | "line", "^T":
            question.topic = "line" if question.topic == "search" else "search"
        case "read" | "execute", "^X":
            question.topic = "execute" if question.topic == "read" else "read"
        case "search" | "line", "PageUp" | "PageDown":
            nano.question, nano.buffer.at = None, len(nano.buffer.text) * (key == "PageDown")
        case "execute", "^Z":
            nano.question, desk.suspends = None, True
        case _, "^U":
            type_text(question, nano.cut.partition("\n")[0])
        case _, "^G":
            nano.help_top = 0
        case _ if key.startswith("M-") or (question.topic, key) in _LACKING:
            nano.question = None
            raise EditError(f"The simulator's nano does not have {key} here")


_LACKING: Final = {
    ("write", "^T"), ("read", "^T"), ("line", "^W"), ("line", "^O"), ("execute", "^S"),
    ("execute", "^J"), ("execute", "^O"), ("execute", "PageUp"), ("execute", "PageDown"),
}  # fmt: skip


def _accept(nano: Nano, desk: Desk, question: Question, is_cancelled: bool) -> None:
    topic, answer = question.topic, question.answer
    if topic in ("search", "replace") and not is_cancelled:
        answer = nano.sought = answer or nano.sought
    if is_cancelled or not (answer or topic == "replacement"):
        raise EditError("Cancelled")
    match topic:
        case "write":
            filing.write(nano, desk, answer)
        case "read":
            filing.insert_file(nano, desk, answer)
        case "execute":
            nano.say("Executing...")
            desk.run(answer)
        case "search":
            finding.search(nano, desk, nano.is_backwards)
        case "replace":
            nano.change("")
            nano.ask("replacement")
        case "replacement":
            finding.start_replacing(nano, desk, answer)
        case "line":
            finding.go_to(nano, answer)


def _decide(nano: Nano, desk: Desk, question: Question, choice: str) -> None:
    if nano.replacing:
        finding.answer(nano, desk, nano.replacing, choice)
    elif not choice or (question.topic, choice) == ("changed?", "n"):
        raise EditError("Cancelled")
    elif question.topic == "save?" and choice == "n":
        desk.quit()
    elif question.topic == "save?" or choice == "n":
        nano.ask("write", question.answer)
    else:
        filing.write(nano, desk, question.answer, question.topic)
