"""curl."""

import re
from typing import Final
from urllib.parse import unquote

from simcore.shell.command import CommandError, Outcome
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.spooling import Outbox
from simcore.shell.commands.support.walking import dir_name, join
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
from simcore.shell.text import encode

_HINT: Final = "try 'curl --help' or 'curl --manual' for more information"
_METER: Final = """\
  % Total    % Received % Xferd  Average Speed   Time    Time     Time  Current
                                 Dload  Upload   Total   Spent    Left  Speed
"""
_BINARY: Final = """\
Warning: Binary output can mess up your terminal. Use "--output -" to tell \n\
Warning: curl to output it to your terminal anyway, or consider "--output \n\
Warning: <FILE>" to save to a file.
"""
_WRITE_OUT: Final = re.compile(r"%\{(\w*)\}|\\[nrt]|%%")
_WRITE_ERROR: Final = 23


def _short(size: int) -> str:
    if size < 100_000:
        return str(size)
    if size < 10_000 << 10:
        return f"{size >> 10}k"
    return f"{(10 * size >> 20) / 10}M" if size < 100 << 20 else f"{size >> 20}M"


class _Curl:
    def __init__(self, proc: Process, args: Args) -> None:
        self.proc, self.args, self.outbox = proc, args, Outbox(proc)

    def _ask(self, url: Url) -> Answer:
        if url.scheme == "file":
            path = unquote(url.rest.removeprefix("localhost"))
            try:
                return Answer("200 OK", self.proc.files.extents(path), "")
            except FsError:
                raise CommandError(f"Couldn't open file {path}", 37) from None
        if url.port is None:
            raise CommandError(f'Protocol "{url.scheme}" not supported or disabled in libcurl', 1)
        if (answer := ask(self.proc, url)) is None:
            raise CommandError(f"Could not resolve host: {url.host}", 6)
        return answer

    def _show_progress(self, size: int, path: str | None) -> None:
        proc, args = self.proc, self.args
        is_on_screen = (path is None or is_standard_output(path)) and proc.isatty()
        if is_on_screen or args.last_of("silent", "no-progress-meter"):
            return
        if "progress-bar" in args:
            proc.warn(f"{'#' * (proc.terminal.columns - 8)} 100.0%\n")
            return
        amount = f"{100 * bool(size):3} {_short(size):>5}"
        speed, times = _short(BYTES_PER_SECOND * bool(size)), "--:--:-- " * 3
        proc.warn(f"{_METER}{amount}  {amount}    0     0  {speed:>5}      0 {times}{speed:>5}\n")

    def _deliver(self, content: Extents, path: str | None) -> None:
        if path is None and self.proc.isatty() and b"\0" in bytes(content.cut(0, 2000)):
            self.proc.warn(_BINARY * ("silent" not in self.args))
            raise CommandError("", _WRITE_ERROR)
        if path is None or is_standard_output(path):
            self.outbox.add(content)
            return
        path = join(self.args["output-dir"], path) if self.args.get("output-dir") else path
        try:
            if "create-dirs" in self.args:
                self.proc.files.makedirs(dir_name(path))
            self.proc.files.write(path, content)
        except FsError as error:
            if "silent" not in self.args:
                self.proc.warn(f"Warning: Failed to open the file {path}: {error}\n")
            raise CommandError("Failure writing output to destination", _WRITE_ERROR) from None

    def _transfer(self, url: Url, answer: Answer, path: str | None) -> None:
        args, is_refused = self.args, "fail" in self.args and not answer.is_found
        body = Extents() if "head" in args or is_refused else answer.content
        if "range" in args and answer.is_found:
            if not (ends := re.fullmatch(r"([0-9]{1,18})-([0-9]{0,18})", args["range"])):
                raise CommandError("the simulator takes a range only as FIRST-LAST or FIRST-", 2)
            body = body.cut(int(ends[1]), int(ends[2] or body.size) + 1)
        self._show_progress(body.size, path)
        if is_refused:
            raise CommandError("The requested URL returned error: 404", 22)
        lines = [*answer.headers, ""] if args.last_of("head", "include") and url.port else []
        headers = encode("".join(f"{line}\r\n" for line in lines))
        self._deliver(Extents([headers, *body.parts]), path)

    def _write_out(self, url: Url, answer: Answer | None) -> None:
        code = answer.status[:3] if answer and url.port else "000"
        values = {
            "http_code": code, "response_code": code, "url_effective": str(url),
            "size_download": str(answer.content.size if answer else 0),
            "content_type": answer.content_type if answer else "",
            "\\n": "\n", "\\r": "\r", "\\t": "\t", "%%": "%",
        }  # fmt: skip

        def value(found: re.Match[str]) -> str:
            if (name := found[1] or found[0]) not in values:
                raise CommandError(f"the simulator does not support {found[0]} in --write-out", 2)
            self.proc.charge(1 + len(values[name]) // 16)
            return values[name]

        self.outbox.add(Extents([encode(_WRITE_OUT.sub(value, self.args.get("write-out") or ""))]))

    def get(self, url: Url, path: str | None) -> int:
        status, answer = 0, None
        try:
            if path == "":
                self.proc.error("Remote file name has no length!")
                raise CommandError("Failed writing received data to disk/application", _WRITE_ERROR)
            answer = self._ask(url)
            self._transfer(url, answer, path)
        except CommandError as error:
            status = error.status
            if str(error) and ("silent" not in self.args or "show-error" in self.args):
                self.proc.error(f"({status}) {error}")
        self._write_out(url, answer)
        return status


@command(
    "curl",
    "download a file, to standard output unless told otherwise",
    usage="[OPTION]... URL...",
    manual="There is no network here. A URL works if your course has stored its file.",
    usage_status=2,
    hint=f"curl: {_HINT}",
    options=options("""
        -o --output=FILE  save under this name
        -O --remote-name  save under the name that the URL ends with
        --remote-name-all  do that for every URL
        --output-dir=FOLDER  save in this folder
        --create-dirs  make the folders that -o names
        -L --location  follow redirections
        -s --silent  print no progress and no errors
        -S --show-error  print errors even with -s
        -f --fail  save nothing if the server reports an error
        -I --head  get only the headers
        -i --include  put the headers before the content
        -w --write-out=FORMAT  print this afterwards, such as '%{http_code}\\n'
        -# --progress-bar  show the progress as a bar
        -r --range=FIRST-LAST  get only these bytes
        --limit-rate=SPEED
        --no-progress-meter
        --url=URL
        -C --continue-at=OFFSET
        -J --remote-header-name
        -k --insecure
        -g --globoff
        -A --user-agent=NAME
        -H --header=TEXT
        -m --max-time=SECONDS
        --connect-timeout=SECONDS
        --retry=NUMBER
        --retry-delay=SECONDS
        --compressed
        --proto=LIST
        --tlsv1.2
        -4 --ipv4
        lacking: -b -c -d -D -F -K -T -u -v -x -X -z --cookie --data --dump-header --form
        lacking: --json --proxy --request --upload-file --user --verbose
    """),
)
def curl(proc: Process, args: Args) -> Outcome:
    urls = [Url.of(text) for text in args.all("url") + args.operands]
    if not urls:
        raise CommandError(f"no URL specified!\ncurl: {_HINT}" if args.options else _HINT, 2)
    if args.get("continue-at") not in (None, "-"):
        raise CommandError("the simulator supports -C only as '-C -'", 2)
    # Each -o or -O belongs to the URL of the same rank.
    outputs = [option for option in args.options if option[0] in ("output", "remote-name")]
    outputs += [("remote-name" * ("remote-name-all" in args), "")] * len(urls)
    job, status = _Curl(proc, args), 0
    for url, (kind, path) in zip(urls, outputs, strict=False):
        status = job.get(url, {"output": path, "remote-name": url.name}.get(kind))
    return job.outbox.close(status)
