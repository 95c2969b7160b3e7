"""wget."""

from collections.abc import Iterator
from itertools import count
from typing import Final
from urllib.parse import unquote

from simcore.shell.clock import format_time, moment
from simcore.shell.command import CommandError, Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.reading import items_of
from simcore.shell.commands.support.spooling import Outbox
from simcore.shell.commands.support.walking import base_name, dir_name, join
from simcore.shell.commands.support.words import curly
from simcore.shell.commands.web.answers import (
    BYTES_PER_SECOND,
    Answer,
    Url,
    ask,
    is_standard_output,
)
from simcore.shell.fs import Extents, FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args

_USAGE: Final = "Usage: wget [OPTION]... [URL]...\n\nTry `wget --help' for more options."
_SPEED: Final = BYTES_PER_SECOND >> 20
_ROW: Final = 50 << 10
# wget spells these with two letters after one dash.
_NEGATIONS: Final = {
    "v": "no-verbose", "c": "no-clobber", "d": "no-directories", "p": "no-parent",
    "H": "no-host-directories",
}  # fmt: skip
_FILE_ERROR, _NETWORK_ERROR, _SERVER_ERROR = 3, 4, 8


def _scaled(size: int) -> tuple[float, str]:
    power = min((size.bit_length() - 1) // 10, 3) if size else 0
    return size / 1024**power, " KMG"[power].strip()


def _short(size: int) -> str:
    value, unit = _scaled(size)
    return f"{value:.{int(value < 10)}f}{unit}" if unit else str(size)


def _seconds(size: int) -> str:
    time = size / BYTES_PER_SECOND
    return "0s" if time < 0.001 else f"{time:.1g}s" if time < 1 else f"{time:.1f}s"


def _bar(name: str, size: int, columns: int) -> str:
    value, unit = _scaled(size)
    amount, room = f"{value:.2f}{unit}" if unit else size, columns // 4 - 1
    arrow = "=" * max(columns - room - 42, 0)
    return f"{name[:room]:{room}} 100%[{arrow}>] {amount:>7}  --.-KB/s    in {_seconds(size)}"


def _dots(size: int) -> Iterator[str]:
    for at in range(0, size + 1, _ROW):
        dots = "." * (min(size - at, _ROW) >> 10)
        groups = " ".join(dots[start : start + 10] for start in range(0, 50, 10))
        is_last = at + _ROW > size
        share = 100 if is_last else 100 * (at + _ROW) // size
        end = f"={_seconds(size)}" if is_last else " 0s"
        yield f"{at >> 10:6}K {groups:54}{share:3}% {_SPEED:4}M{end}"


class _Wget:
    def __init__(self, proc: Process, args: Args) -> None:
        self.proc, self.args, self.files = proc, args, proc.files
        self.now = format_time("%F %T", moment(proc.now))
        self.level = args.last_of("quiet", "no-verbose", "verbose") or "verbose"
        self.log = proc.open(args["output-file"], "w") if "output-file" in args else 2
        self.document = args.get("output-document")
        self.outbox, self.saved = Outbox(proc), list[Extents]()

    def say(self, *lines: str, briefly: str = "") -> None:
        """`briefly` is what -nv says instead."""
        said = {"verbose": lines, "no-verbose": [briefly] * bool(briefly)}.get(self.level, ())
        self.proc.write("".join(f"{line}\n" for line in said), self.log)

    def _path_for(self, url: Url) -> str:
        if self.document is not None:
            return self.document
        is_plain = "content-disposition" in self.args or "trust-server-names" in self.args
        name = unquote((url.name or "index.html") + url.query * (not is_plain)).replace("/", "%2F")
        folder = self.args.get("directory-prefix")
        path = join(folder, name) if folder else name
        if self.args.last_of("no-clobber", "continue", "timestamping"):
            return path
        numbered = (f"{path}.{number}" if number else path for number in count())
        return next(each for each in numbered if not self._is_taken(each))

    def _is_taken(self, path: str) -> bool:
        self.proc.charge(10)
        return self.files.find(path) is not None

    def _connect(self, url: Url) -> Answer | None:
        answer, host = ask(self.proc, url), f"{url.host} ({url.host})"
        self.say(*["Spider mode enabled. Check if remote file exists."] * ("spider" in self.args))
        self.say(f"--{self.now}--  {url}")
        if answer is None:
            failure = f"wget: unable to resolve host address {curly(url.host)}"
            cause = "Temporary failure in name resolution"
            self.say(f"Resolving {host}... failed: {cause}.", failure, briefly=failure)
            return None
        self.say(
            f"Resolving {host}... {url.number}",
            f"Connecting to {host}|{url.number}|:{url.port}... connected.",
        )
        if "server-response" in self.args:
            self.say("HTTP request sent, awaiting response... ")
            self.proc.write("".join(f"  {line}\n" for line in answer.headers), self.log)
        else:
            self.say(f"HTTP request sent, awaiting response... {answer.status}")
        return answer

    def get(self, url: Url) -> int:
        args, path = self.args, self._path_for(url)
        if url.port is None:
            complaint = f"{url}: Unsupported scheme {curly(url.scheme)}."
            self.say(complaint, briefly=complaint)
            return 1
        old = self.files.find(path) if self.document is None else None
        if old and "no-clobber" in args:
            self.say(f"File {curly(path)} already there; not retrieving.", "")
            return 0
        if (answer := self._connect(url)) is None:
            return _NETWORK_ERROR
        if not answer.is_found:
            error = f"{self.now} ERROR 404: Not Found."
            error = "Remote file does not exist -- broken link!!!" if "spider" in args else error
            self.say(error, "", briefly=f"{url}:\n{error}")
            return _SERVER_ERROR
        size = answer.content.size
        if old and "continue" in args and old.size >= size:
            self.say("", "    The file is already fully retrieved; nothing to do.", "")
            return 0
        self.say(f"Length: {size}{f' ({_short(size)})' * (size >= 1024)} [{answer.content_type}]")
        if "spider" in args:
            self.say("Remote file exists.", "", briefly=f"{self.now} URL: {url} 200 OK")
            return 0
        return self._save(url, path, answer.content)

    def _save(self, url: Url, path: str, content: Extents) -> int:
        is_piped, size = is_standard_output(path), content.size
        try:
            if self.document is None:
                self.files.makedirs(dir_name(path))
                self.files.write(path, content)
            elif not is_piped:
                self.files.write(path, Extents(p for c in (*self.saved, content) for p in c.parts))
        except FsError as error:
            failure = f"Cannot write to {curly(path)} ({error})."
            self.say(f"{path}: {error}", "", failure, briefly=failure)
            return _FILE_ERROR
        self.saved.append(content)
        self.say(f"Saving to: {curly('STDOUT' if is_piped else path)}")
        if is_piped:
            self.outbox.add(content)
        if self.proc.isatty(self.log):
            progress = [_bar(base_name(path), size, self.proc.terminal.columns)]
        else:
            self.proc.charge(4 * size // _ROW)
            progress = [*_dots(size)]
        if "show-progress" in self.args and self.level != "verbose":
            self.proc.print(*progress[-1:], fd=self.log)
        outcome = "written to stdout" if is_piped else f"{curly(path)} saved"
        self.say(
            "", *progress, "", f"{self.now} ({_SPEED} MB/s) - {outcome} [{size}/{size}]", "",
            briefly=f'{self.now} URL:{url} [{size}/{size}] -> "{path}" [1]',
        )  # fmt: skip
        return 0

    def sum_up(self) -> None:
        size = sum(each.size for each in self.saved)
        text = (
            f"FINISHED --{self.now}--\nTotal wall clock time: {_seconds(size)}\nDownloaded: "
            f"{len(self.saved)} files, {_short(size)} in {_seconds(size)} ({_SPEED} MB/s)"
        )
        self.say(text, briefly=text)


@command(
    "wget",
    "download files",
    usage="[OPTION]... [URL]...",
    manual="There is no network here. A URL works if your course has stored its file.",
    usage_status=2,
    hint=_USAGE,
    options=options("""
        -O --output-document=FILE  save under this name; - is standard output
        -P --directory-prefix=FOLDER  save in this folder
        -i --input-file=FILE  read the URLs from there
        -o --output-file=FILE  write the messages there
        -q --quiet  print nothing
        --no-verbose  print one line for each file; also -nv
        --no-clobber  leave a file that is already there; also -nc
        -c --continue  finish a file that is partly there
        -N --timestamping  replace a file that is already there
        -S --server-response  print the server's headers
        --spider  only check that the file exists
        --show-progress  show the progress even with -q
        --content-disposition  leave the query out of the file's name
        -n LETTERS
        -v --verbose
        --trust-server-names
        --no-check-certificate
        --no-cache
        --no-proxy
        --progress=TYPE
        -t --tries=NUMBER
        -T --timeout=SECONDS
        -U --user-agent=NAME
        --header=TEXT
        --retry-connrefused
        -4 --inet4-only
        lacking: -a -A -b -e -k -l -m -p -r -R -w -x --accept --background --cut-dirs --level
        lacking: --limit-rate --mirror --no-parent --password --post-data --recursive --user
    """),
)
def wget(proc: Process, args: Args) -> Outcome:
    negated = [(_NEGATIONS.get(letter, letter), "") for letter in "".join(args.all("n"))]
    args, urls = Args(args.options + negated, []), args.operands
    try:
        for path in args.all("input-file"):
            urls += filter(None, map(str.strip, items_of(proc, proc.read_all(path))))
    except FsError as error:
        proc.warn(f"{path}: {error}\nNo URLs found in {path}.\n")
        return 1
    if not urls:
        raise CommandError(f"missing URL\n{_USAGE}")
    job = _Wget(proc, args)
    if job.document is not None and not is_standard_output(job.document):
        if "no-clobber" in args and proc.files.find(job.document):
            job.say(f"File {curly(job.document)} already there; not retrieving.")
            return 1
        try:
            proc.files.write(job.document, b"")
        except FsError as error:
            proc.warn(f"{job.document}: {error}\n")
            return 1
    failures = [status for url in urls if (status := job.get(Url.of(url)))]
    if job.saved and (urls[1:] or "input-file" in args):
        job.sum_up()
    return job.outbox.close(min(failures, default=0))
