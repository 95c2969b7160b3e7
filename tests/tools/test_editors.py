"""nano and vi. The recorded screens are nano 7.2's, and the recorded files are Vim 9.0's."""

import json
import random
import re
from pathlib import Path

import pytest

from simcore.shell.commands.editors.buffer import MAX_SIZE
from simcore.shell.commands.editors.cells import cells
from simcore.shell.commands.support.screen import in_front
from simcore.shell.kernel.terminal import split_keys
from simcore.shell.signals import SIGTERM
from tests.tools.editing import TEXT, plain, typed

CASES = Path(__file__).parents[1] / "cases" / "editors"
FILES = {
    "f": TEXT,
    "dos": "a\r\nb\r\n",
    "long": "abcdefghij" * 10 + "\n" + "".join(f"line {n}\n" for n in range(2, 61)),
}
SAVE = {"nano": "<C-x>y<Enter>", "vi": "<Esc>:wq<Enter>"}
INSERT = {"nano": "", "vi": "i"}
both = pytest.mark.parametrize("editor", ["nano", "vi"])


@pytest.fixture
def desk(terminal):
    terminal.kernel.resize(80, 12)
    terminal.files.mkdir("d")
    for name, text in FILES.items():
        terminal.files.write(name, text.encode())
    return terminal


def picture(host):
    return in_front(host.kernel).picture(host.kernel.terminal)


@pytest.mark.parametrize(
    "case", json.loads((CASES / "nano.json").read_text()), ids=lambda case: case["keys"]
)
def test_nano_shows_what_the_real_one_does(desk, case):
    desk.start(case["line"])
    desk.press(typed(case["keys"]))
    assert plain(picture(desk).rows) == case["screen"]
    assert list(picture(desk).cursor) == case["cursor"]


@pytest.mark.parametrize(("keys", "text"), json.loads((CASES / "vi.json").read_text()).items())
def test_vi_writes_what_vim_does(desk, keys, text):
    desk.start("vi f")
    desk.press(typed(keys + SAVE["vi"]))
    assert (desk.files.read("f").decode(), desk.status) == (text, 0)


@pytest.mark.parametrize(
    ("keys", "bottom"),
    [
        ("", '"f" 6L, 99B' + " " * 51 + "1,1           All"),
        ("i", "-- INSERT --" + " " * 50 + "1,1           All"),
        ("x:q<Enter>", "E37: No write since last change (add ! to override)"),
        (":w g<Enter>", '"g" [New] 6L, 99B written'),
        (":w dos<Enter>", "E13: File exists (add ! to override)"),
        (":w /etc/x<Enter>", '"/etc/x" E212: Can\'t open file for writing'),
        (":e dos<Enter>", '"dos" [dos] 2L, 6B'),
        (":Wq<Enter>", "E492: Not an editor command: Wq"),
        ("/zz<Enter>", "E486: Pattern not found: zz"),
        ("<C-c>", "Type  :qa  and press <Enter> to exit Vim"),
        ("<C-v>", "The simulator's vi does not have ^V"),
        ("dddduu<C-r><C-g>", '"f" [Modified] 5 lines --20%--'),
        (":!ls<Enter>", "Press ENTER or type command to continue"),
        (":!sleep 1h<Enter><C-c>", "Cancelled"),
        (":!yes<Enter>", "more than 2 MB of captured output"),
        ("999999ihello<Esc>", "The simulator's editors hold at most 4 MB"),
    ],
)
def test_vi_says_what_happened(desk, keys, bottom):
    desk.start("vi f")
    desk.press(typed(keys))
    assert plain(desk.screen)[-1].startswith(bottom)
    assert len(desk.kernel.processes) <= 2


@both
def test_unsaved_text_and_its_undo_survive_a_restore_at_every_key(make_host, editor):
    host = make_host(tty=True, restoring=True)
    host.start(f"{editor} new; echo $?")
    undone = {"nano": "<C-k><M-u>", "vi": "<Esc>ddu"}[editor]
    output = "".join(map(host.press, split_keys(typed(f"{INSERT[editor]}é{undone}{SAVE[editor]}"))))
    assert (output, host.files.read("new")) == ("0\n", "é\n".encode())


@both
def test_a_paste_is_text_and_never_keys(desk, editor):
    desk.start(f"{editor} new")
    desk.press(typed("<Paste>a<Enter><Tab>:q<C-x>"), typed("b</Paste>" + SAVE[editor]))
    assert desk.files.read("new") == b"a\n\t:q\x18b\n"


@both
def test_bytes_and_line_ends_that_were_not_edited_stay(desk, editor):
    desk.files.write("odd", content := b"\xff\x1b]0;x\x07\xc2\x9b\r\n\x00\r\n")
    desk.start(f"{editor} odd")
    assert "^[]0;x^G" in "".join(desk.screen)
    desk.press(typed(f"{INSERT[editor]}a{SAVE[editor]}"))
    assert desk.files.read("odd") == b"a" + content


@both
def test_it_asks_before_it_overwrites_what_another_has_written(desk, editor):
    desk.start(f"{editor} f")
    desk.files.write("f", b"theirs")
    desk.press(typed(f"{INSERT[editor]}a{SAVE[editor]}"))
    assert (desk.files.read("f"), desk.status) == (b"theirs", None)
    desk.press("y")
    assert (desk.files.read("f").decode(), desk.status) == ("a" + TEXT, 0)


@both
def test_a_file_that_cannot_be_opened_cannot_be_emptied(desk, editor):
    desk.files.write("big", b"x" * (MAX_SIZE + 1))
    desk.start(f"{editor} big")
    assert "hold at most 4 MB" in "".join(desk.screen)
    desk.press(typed(f"{INSERT[editor]}a{SAVE[editor]}"))
    assert desk.files.stat("big").size == MAX_SIZE + 1


@both
def test_an_editor_that_is_ended_keeps_its_text(desk, editor):
    desk.start(f"{editor} new; :")
    desk.press(INSERT[editor] + "kept")
    desk.kernel.signal(max(desk.kernel.processes), SIGTERM)
    assert desk.files.read("new.save") == b"kept\n"


@both
def test_it_needs_a_terminal(host, editor):
    assert host.run(f"{editor} f") == f"{editor}: Standard output is not a terminal\n"


WORDS = {
    "nano": "<C-k> <C-u> <C-w> <C-\\> <C-j> <C-_> <C-r> <C-o> <C-c> <C-g> <M-a> <M-6> <M-u> <M-e> "
    "<M-3> <M-}> <M-{> <M-]> <M-n> <M-r> <M-w> <M-q> <M-t> <C-v> <C-y> <Tab> y n a e 2 .* ( 日 ^",
    "vi": "<Esc> <Esc> <Esc> <C-r> <C-f> <C-b> <C-d> <C-w> <C-u> <Tab> i a o O R v V d d c y > p P "
    "x J u U . ~ r w b e $ 0 G gg % { } f t ; n N * 3 iw a( ' m / : s/e*/&\\r/gc<Enter> 日 zz "
    ":set<Space>nu<Space>hls<Space>list<Enter> :m0<Enter> :g/e/d<Enter> :2,$t.<Enter> :e<Enter> L",
}


@both
@pytest.mark.parametrize("seed", range(6))
def test_any_keys_give_a_screen_that_fits_and_that_the_preview_foretold(desk, editor, seed):
    chance = random.Random(seed)
    words = [*WORDS[editor].split(), "<Enter>", "<BS>", "<Del>", "<Up>", "<Down>", "<End>"]
    desk.start(f"while :; do {editor} {chance.choice(['f', 'long', 'new'])}; done")
    terminal = desk.kernel.terminal
    for _ in range(300):
        if chance.random() < 0.03:
            desk.kernel.resize(chance.choice([10, 33, 80, 200]), chance.choice([2, 6, 24]))
            desk.settle()
        keys, before = typed(chance.choice(words)).replace("<Space>", " "), picture(desk)
        foretold = in_front(desk.kernel).preview(terminal, split_keys(keys))
        assert picture(desk) == before
        desk.press(keys)
        rows, (down, across) = picture(desk)
        assert foretold in (None, picture(desk))
        assert len(rows) == terminal.rows
        assert 0 <= down < terminal.rows
        assert 0 <= across < terminal.columns
        assert max(len(cells(row)) for row in plain(rows)) <= terminal.columns
        assert not re.search(r"[\0-\x1f]", "".join(plain(rows)))
