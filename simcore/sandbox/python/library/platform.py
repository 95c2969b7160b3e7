import os
import sys

uname = os.uname


def node() -> str:
    return uname().nodename


def system() -> str:
    return uname().sysname


def release() -> str:
    return uname().release


def machine() -> str:
    return uname().machine


def platform() -> str:
    return f"{system()}-{release()}-{machine()}"


def python_version() -> str:
    return sys.version.split()[0]


processor = machine
