from simcore.sandbox.python.library import host

environ: dict[str, str] = host("environ")


def getenv(key: str, default: str | None = None) -> str | None:
    return environ.get(key, default)


def cpu_count() -> int:
    return int(host("facts")["cpus"])


def sched_getaffinity(pid: int) -> set[int]:
    return set(range(host("facts")["usable_cpus"]))


def getpid() -> int:
    return int(host("facts")["pid"])


def getlogin() -> str:
    return str(host("facts")["user"])


class _Uname:
    def __init__(self) -> None:
        facts = host("facts")
        self.sysname, self.nodename, self.machine = "Linux", facts["host"], "x86_64"
        self.release = facts["release"]

    def __getitem__(self, index: int) -> object:
        return (self.sysname, self.nodename, self.release, "#1 SMP", self.machine)[index]


def uname() -> _Uname:
    return _Uname()


def system(command: str) -> int:
    return int(host("run", ["sh", "-c", command], environ, ".", None, "", "")[0]) * 256
