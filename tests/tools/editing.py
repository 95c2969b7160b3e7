"""Keys as the editors' tests write them."""

import re

TEXT = """\
#!/bin/bash
#SBATCH --time=10:00

echo "one two" (a [b] c) end.
\tfor x in 1 2 3; do
last line here
"""
_NAMED = {
    "Esc": "\x1b", "Enter": "\r", "Tab": "\t", "BS": "\x7f", "Del": "\x1b[3~", "Up": "\x1b[A",
    "Down": "\x1b[B", "Right": "\x1b[C", "Left": "\x1b[D", "Home": "\x1b[H", "End": "\x1b[F",
    "Paste": "\x1b[200~", "/Paste": "\x1b[201~",
}  # fmt: skip


def typed(keys):
    """What a terminal sends for text with keys such as <Enter>, <C-x> and <M-u> in it."""
    keys = re.sub(r"<C-(.)>", lambda key: chr(ord(key[1]) & 31), keys)
    keys = re.sub(r"<M-(.)>", "\x1b\\1", keys)
    return re.sub(r"<(/?\w+)>", lambda key: _NAMED.get(key[1], key[0]), keys)


def plain(rows):
    return [re.sub(r"\x1b\[[0-9;]*m", "", row).rstrip() for row in rows]
