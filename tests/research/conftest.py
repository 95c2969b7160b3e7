import gc
import signal
from importlib import import_module

import pytest

from tests.research.traces import THREE_JOBS


@pytest.fixture
def batchlab(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds three.swf, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "three.swf").write_bytes(THREE_JOBS)
    on_term = signal.getsignal(signal.SIGTERM)

    def run(line, status=0):
        name, *argv = line.split()
        try:
            assert import_module(f"simcore.cli.{name}").main(argv) == status
        finally:
            gc.unfreeze()
            gc.enable()
            signal.signal(signal.SIGTERM, on_term)
        return capsys.readouterr()

    return run
