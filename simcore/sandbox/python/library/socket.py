from simcore.sandbox.python.library import host


def gethostname() -> str:
    return str(host("facts")["host"])


getfqdn = gethostname
