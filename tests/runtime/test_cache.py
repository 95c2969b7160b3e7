"""The cache of what is built once."""

import pytest
from wasmtime import wat2wasm

from simcore.lab.calls import run_call
from simcore.lab.inputs import Line
from simcore.sandbox import Sandbox, guests
from simcore.sandbox.wasm.engine import Module


@pytest.fixture
def folder(probe, tmp_path, monkeypatch):
    monkeypatch.setenv("BATCHLAB_CACHE", str(tmp_path / "cache"))
    return guests.cache_folder()


def test_a_file_is_built_once_and_again_if_others_could_have_written_it(folder):
    def get(text):
        return guests.cached("a", lambda path: path.write_text(text))

    assert [get("first").read_text(), get("second").read_text()] == ["first", "first"]
    (folder / "a").chmod(0o666)
    assert get("third").read_text() == "third"


def test_a_build_that_fails_leaves_nothing(folder):
    def build(path):
        path.write_text("half")
        raise OSError

    with pytest.raises(OSError):  # noqa: PT011
        guests.cached("a", build)
    assert [path.name for path in folder.iterdir()] == ["a.lock"]


def test_a_folder_that_others_can_write_in_is_refused(folder):
    folder.chmod(0o777)
    with pytest.raises(PermissionError, match="others can write"):
        guests.cache_folder()


def test_a_translation_that_cannot_be_loaded_is_removed(folder):
    (path := folder / "a.cwasm").write_bytes(b"\x7fELF")
    with pytest.raises(guests.UnpreparedError):
        Module.from_translation(path, metered=True)
    assert not path.exists()


def test_a_server_that_is_not_prepared_builds_nothing_in_a_call_and_does_other_work(folder, lab):
    sandbox = Sandbox(builds=False)
    crash = '(module (memory (export "memory") 1) (func (export "_start") unreachable))'
    lab.files.write("static", bytes(wat2wasm(crash)), mode=0o755)
    lab.apply(Line("touch a.c; gcc -c a.c & ./probe say a & ./static; echo $? > status"))
    lab.apply(run_call(lab.call(), lab.blobs.get, sandbox))
    with pytest.raises(guests.UnpreparedError):
        run_call(lab.call(), lab.blobs.get, sandbox)
    sandbox.close()
    assert (lab.files.read("status"), list(folder.iterdir())) == (b"134\n", [])
