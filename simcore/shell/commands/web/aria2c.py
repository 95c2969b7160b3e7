"""aria2c, as a plain downloader."""

from itertools import count
from posixpath import splitext
from typing import Final
from urllib.parse import unquote

from simcore.shell.clock import format_time, moment
from simcore.shell.command import UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import items_of
from simcore.shell.commands.support.walking import base_name, join
from simcore.shell.commands.web.answers import BYTES_PER_SECOND, Answer, Url, ask
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_NOT_FOUND, _CANNOT_CREATE, _UNRESOLVED = 3, 16, 19
_HEADING: Final = (
    f"\nDownload Results:\ngid   |stat|avg speed  |path/URI\n======+====+===========+{'=' * 55}"
)
_LEGEND: Final = {"OK": "(OK):download completed.", "ERR": "(ERR):error occurred."}


class _DownloadError(Exception):
    def __init__(self, status: int, cause: str) -> None:
        super().__init__(f"errorCode={status} {cause}")
        self.status = status


def _first_answer(proc: Process, mirrors: list[Url]) -> tuple[Url, Answer]:
    answers = [(url, ask(proc, url)) for url in mirrors]
    for url, answer in answers:
        if answer and answer.is_found:
            return url, answer
    if any(answer for _, answer in answers):
        raise _DownloadError(_NOT_FOUND, "Resource not found")
    cause = f"Name resolution for {mirrors[0].host} failed:Could not contact DNS servers"
    raise _DownloadError(_UNRESOLVED, cause)


def _download(proc: Process, args: Args, mirrors: list[Url]) -> str:
    url, answer = _first_answer(proc, mirrors)
    folder = args.get("dir") or proc.cwd
    path = join(folder, args.get("out") or base_name(unquote(url.name)) or "index.html")
    stem, ending = splitext(path)
    replaces = any(args.get(key) in ("", "true") for key in ("allow-overwrite", "continue"))
    numbered = (f"{stem}.{number}{ending}" for number in count(1))
    while not replaces and proc.files.find(path):
        path = next(numbered)
    try:
        proc.files.makedirs(folder)
        proc.files.write(path, answer.content)
    except FsError as error:
        cause = f"Failed to open the file {path}, cause: {error}"
        raise _DownloadError(_CANNOT_CREATE, cause) from None
    return path


@command(
    "aria2c",
    "download a file, from the first of its mirrors that has it",
    usage="[OPTION]... URL...",
    manual="There is no network here. A URL works if your course has stored its file.",
    usage_status=28,
    options=options("""
        -d --dir=FOLDER  save in this folder
        -o --out=FILE  save under this name
        -i --input-file=FILE  download each URL that this file lists
        -Z --force-sequential[=BOOLEAN]  the URLs are several files, and not mirrors of one
        --allow-overwrite[=BOOLEAN]  replace a file, and do not number the new one
        -c --continue[=BOOLEAN]
        -q --quiet[=BOOLEAN]  print nothing
        -x --max-connection-per-server=NUMBER
        -s --split=NUMBER
        -j --max-concurrent-downloads=NUMBER
        -k --min-split-size=SIZE
        lacking: -D -M -S -T -V --checksum --enable-rpc --header --http-passwd --http-user
    """),
)
def aria2c(proc: Process, args: Args) -> int:
    is_sequence = args.get("force-sequential") in ("", "true")
    groups = [[url] for url in args.operands] if is_sequence else [args.operands]
    for path in args.all("input-file"):
        try:
            lines = items_of(proc, proc.read_all(path))
        except FsError as error:
            raise UsageError(f"Failed to open the file {path}, cause: {error}") from None
        groups += [line.split() for line in lines if line[:1] not in "# \t"]
    if not (files := [[*map(Url.of, mirrors)] for mirrors in groups if mirrors]):
        raise UsageError("Specify at least one URL.")
    now, status = format_time("%m/%d %T", moment(proc.now)), 0
    said, results = [f"\n{now} [NOTICE] Downloading {len(files)} item(s)"], []
    for mirrors in files:
        try:
            path = _download(proc, args, mirrors)
            said.append(f"\n{now} [NOTICE] Download complete: {path}")
            results.append(("OK", f"{BYTES_PER_SECOND >> 20}MiB/s", path))
        except _DownloadError as error:
            said.append(f"\n{now} [ERROR] Download aborted. URI={mirrors[0]}\n  -> {error}")
            results.append(("ERR", "0B/s", str(mirrors[0])))
            status = error.status
    said.append(_HEADING)
    said += [
        f"{n:06x}|{stat:4}|{rate:>11}|{name}" for n, (stat, rate, name) in enumerate(results, 1)
    ]
    legend = dict.fromkeys(_LEGEND[stat] for stat, _, _ in results)
    if args.get("quiet") not in ("", "true"):
        proc.print("\n".join([*said, "\nStatus Legend:", "".join(legend)]))
    return status
