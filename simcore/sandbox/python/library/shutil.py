import subprocess


def _run(*words: object) -> None:
    result = subprocess.run([str(word) for word in words], capture_output=True, text=True)
    if result.returncode:
        kind = FileNotFoundError if "No such file" in result.stderr else OSError
        raise kind(result.stderr.strip())


def copy(src: object, dst: object) -> None:
    _run("/usr/bin/cp", "--", src, dst)


def copytree(src: object, dst: object) -> None:
    _run("/usr/bin/cp", "-aT", "--", src, dst)


def move(src: object, dst: object) -> None:
    _run("/usr/bin/mv", "--", src, dst)


def rmtree(path: object, ignore_errors: bool = False) -> None:
    _run("/usr/bin/rm", "-rf" if ignore_errors else "-r", "--", path)


copy2 = copy
copyfile = copy
