from simcore.sandbox.python.library import host


def glob(pathname: str) -> list[str]:
    return list(host("glob", str(pathname)))


iglob = glob
