"""Reads the modules that `module avail` and `module spider` print, in full or terse."""

import re
from dataclasses import dataclass, field
from typing import Final

_COLOURS: Final = re.compile(r"\x1b\[[0-9;]*[mK]")
_PART: Final = r"[\w.+][\w.+@-]{0,99}"
_MODULE: Final = re.compile(rf"{_PART}(?:/{_PART}){{0,5}}")
_HEADING: Final = re.compile(r"[-~=]+ (.*?) [-~=]+|(/\S*):")
_MARKS: Final = re.compile(r"\s?[(<]([^()<>]{0,200})[)>]")
_ENTRY: Final = re.compile(r"([^\s(<]+)((?:\s*[(<][^()<>]{0,200}[)>])*)")
_END: Final = re.compile(
    r"Where:|Key:|If the avail list|Use \"module |To learn more|These extensions"
)
_SUMMARY: Final = re.compile(rf"  ({_PART}(?:/{_PART})*):(?: (.*))?")
_SPIDER: Final = re.compile(
    r"list of the modules|^ +(Versions:|You will need to load|This module can be)", re.M
)


@dataclass
class Listed:
    """`folder` is empty if the listing names none. Each of `routes` is what to load first."""

    full_name: str
    folder: str = ""
    summary: str = ""
    default: bool = False
    routes: list[tuple[str, ...]] = field(default_factory=list)


@dataclass
class Listing:
    modules: list[Listed] = field(default_factory=list)
    cut_short: list[str] = field(default_factory=list)  # names whose versions end in "..."


def looks_like_listing(name: str, text: str) -> bool:
    headed = re.search(r"^(?:-{2,} /\S+ -{2,}|/\S+:)\s*$", text[:2000], re.MULTILINE)
    return bool(headed or _SPIDER.search(text) or re.search("module|avail|spider", name.lower()))


def read_listing(text: str) -> Listing:
    text = _COLOURS.sub("", text).replace("\xa0", " ")
    lines = [line.rstrip()[:4000] for line in text.splitlines()]
    return _read_spider(lines) if _SPIDER.search(text) else _read_avail(lines)


def is_module(word: str) -> bool:
    return bool(_MODULE.fullmatch(word)) and not any(not p.strip(".") for p in word.split("/"))


def _read_avail(lines: list[str]) -> Listing:
    listing, folder, skipping = Listing(), "", False
    is_headed = any(_HEADING.fullmatch(line.strip()) for line in lines)
    for line in map(str.strip, lines):
        if heading := _HEADING.fullmatch(line):
            title = heading[1] or heading[2]
            is_path = title.startswith("/") and is_module(title.strip("/").replace("/", "_")[:99])
            folder = title.rstrip("/") if is_path and "/." not in title else ""
            skipping = not is_path and bool(re.search("extensions|aliases", title, re.IGNORECASE))
        elif _END.match(line):
            skipping = True
        elif not skipping and not _is_prose(line, is_headed):
            for name, marks in _ENTRY.findall(line):
                flags = set(re.split(r"[,:\s]+", ",".join(_MARKS.findall(marks))))
                if is_module(name) and not any(f == "E" or f.startswith("@") for f in flags):
                    listing.modules.append(
                        Listed(name, folder, default=bool(flags & {"D", "default"}))
                    )
    return listing


def _is_prose(line: str, is_headed: bool) -> bool:
    """Such as the command itself, or a notice. Columns are at least two spaces apart."""
    words = _MARKS.sub("", line).split()
    spaced = len(words) > 1 and "  " not in line and "\t" not in line
    return spaced and not (is_headed and all("/" in word for word in words))


def _read_spider(lines: list[str]) -> Listing:
    listing, part = Listing(), ""
    current: list[Listed] = []
    summary = ""
    for line in lines:
        text = line.strip()
        if found := _SUMMARY.fullmatch(line):
            names = [word.strip() for word in (found[2] or "").split(",")]
            listing.cut_short += [found[1]] * ("..." in names)
            current = [Listed(name) for name in names if is_module(name)]
            listing.modules += current
            part, summary = "Description:", ""
        elif text.startswith(("You will need to load", "Additional variants")):
            part = "routes"
        elif text.startswith("This module can be loaded directly"):
            part = ""
            for each in current:
                each.routes.append(())
        elif text in ("Description:", "Versions:"):
            part = text
        elif not text.strip("-"):
            continue
        elif not line.startswith("    ") or text.endswith(":") or text.startswith("This ext"):
            part = ""
        elif part == "Description:":
            summary = f"{summary} {text}".strip()[:400]
            for each in current:
                each.summary = summary
        elif part == "Versions:" and is_module(text):
            listing.modules.append(Listed(text, summary=summary))
        elif part == "routes" and all(map(is_module, text.split())):
            for each in current:
                each.routes.append(tuple(text.split()))
    return listing
