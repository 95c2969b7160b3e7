import os
from typing import Any

from simcore.sandbox.python.library import host

PIPE = "pipe"
STDOUT = "stdout"
DEVNULL = "discard"
# The interpreter cannot define exception classes.
CalledProcessError = RuntimeError


class CompletedProcess:
    def __init__(self, args: Any, returncode: int, stdout: Any, stderr: Any) -> None:
        self.args, self.returncode, self.stdout, self.stderr = args, returncode, stdout, stderr


def run(
    args: Any,
    input: Any = None,
    stdout: str = "",
    stderr: str = "",
    capture_output: bool = False,
    shell: bool = False,
    check: bool = False,
    text: bool = False,
    universal_newlines: bool = False,
    encoding: str | None = None,
    env: dict[str, str] | None = None,
    cwd: Any = None,
) -> CompletedProcess:
    if capture_output:
        stdout = stderr = PIPE
    if not all(isinstance(stream or "", str) for stream in (stdout, stderr)):
        raise NotImplementedError("subprocess cannot write to an open file")
    words = [args] if isinstance(args, str) else [str(word) for word in args]
    argv = ["sh", "-c", *words] if shell else words
    given = input.encode() if isinstance(input, str) else input
    environ = os.environ if env is None else env
    status, out, err = host("run", argv, environ, str(cwd or "."), given, stdout, stderr)
    if check and status:
        raise CalledProcessError(f"Command '{args}' returned non-zero exit status {status}.")
    if text or universal_newlines or encoding:
        out, err = out.decode(), err.decode()
    return CompletedProcess(
        args, status, out if stdout == PIPE else None, err if stderr == PIPE else None
    )


def call(args: Any, **options: Any) -> int:
    return run(args, **options).returncode


def check_call(args: Any, **options: Any) -> int:
    return call(args, check=True, **options)


def check_output(args: Any, **options: Any) -> Any:
    return run(args, stdout=PIPE, check=True, **options).stdout


def getoutput(command: str) -> Any:
    return run(command, shell=True, stdout=PIPE, stderr=STDOUT, text=True).stdout.rstrip("\n")
