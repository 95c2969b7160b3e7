"""The simulator beside the real rsync and ssh-keygen, where those are installed."""

import os
import re
import shutil
import subprocess

import pytest

TREE = """
mkdir -p src/sub/deep src/empty old/sub; echo a > src/a.txt; echo bb > src/b.log
seq 500 > src/sub/n.dat; echo h > src/.hidden; echo d > src/sub/deep/d.txt; ln -s a.txt src/link
chmod 755 src/a.txt; echo stale > old/stale; echo older > old/a.txt; echo x > old/x.log
find src -exec touch -h -d 2026-01-02 {} +; find old -exec touch -d 2025-01-02 {} +
"""
PLAIN = {"LC_ALL": "C", "PATH": os.environ["PATH"]}
SHOW = "find new old -printf '%p %y %m\\n' 2>/dev/null | sort; cat old/a.txt 2>/dev/null"


def steady(text):
    return re.sub(r"sent .*\n|speedup is [\d,.]+", "", text)


@pytest.mark.skipif(not shutil.which("rsync"), reason="needs rsync")
@pytest.mark.parametrize(
    "arguments",
    [
        "-av src new", "-rv src/ new", "-ai src/ old", "-avn --delete src/ old/",
        "-av --delete --exclude '*.log' src/ old", "-avm --include '*/' --include '*.txt' "
        "--exclude '*' src/ new", "-avR src/sub/deep new", "-avb src/ old", "-avL src/ new",
        "-av --ignore-existing src/ old", "-av --max-size 1k src/ new", "-v src/*.txt new/",
        "-av src/empty new",
    ],
)  # fmt: skip
def test_rsync_does_and_prints_what_the_real_one_does(regular, tmp_path, arguments):
    script = f"umask 022; exec 2>&1{TREE}rsync {arguments}; echo $?; {SHOW}; true"
    real = subprocess.check_output(["bash", "-c", script], cwd=tmp_path, env=PLAIN)
    regular.lab.laptop.write("case.sh", script.encode())
    assert steady(regular.type("bash case.sh | cat")) == steady(real.decode())


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs OpenSSH")
@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa -b 1024"])
def test_the_real_ssh_keygen_reads_a_lab_s_key(regular, tmp_path, kind):
    regular.type(f"ssh-keygen -q -t {kind} -f key -N ''")
    (tmp_path / "key").write_bytes(regular.lab.laptop.read("key"))
    (tmp_path / "key").chmod(0o600)
    for line in ("ssh-keygen -y -f key", "ssh-keygen -lv -f key"):
        assert regular.type(line) == subprocess.check_output(line.split(), cwd=tmp_path, text=True)
