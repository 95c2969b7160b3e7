"""Each NAME.sh must print what real bash or real Slurm printed, which is in NAME.out."""

import re
import shlex
from pathlib import Path

import pytest

from simcore.cli.shell import free_cluster
from simcore.lab.driving import carry_on, printed
from simcore.lab.inputs import SkipUntilDone
from simcore.lab.setup import prepare_lab

HERE = Path(__file__).parent
SHARED = HERE.parents[2] / "shared"
CASES = [
    *sorted(HERE.glob("*/*.sh")),
    *sorted(SHARED.glob("bash-cases/*.sh")),
    *sorted(SHARED.glob("day-one/cases/*.sh")),
    *sorted(SHARED.glob("lmod-cases/*.sh")),
    *sorted(SHARED.glob("slurm-oracle/cases-26.05/*.sh")),
    *sorted(SHARED.glob("slurm-oracle/site-cases/*.sh")),
]
# What a recording holds in place of text that differs from run to run.
MASKS = {
    "YYYY-MM-DDThh:mm:ss": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d",
    "Www Mmm DD hh:mm:ss YYYY": r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d \d{4}",
    ".mmm]": r"\.(?:\d{3}|mmm)\]",
    "=EPOCH": r"=(?:\d+|EPOCH)",
    "SLUID=ID": r"SLUID=(?:s[0-9A-Z]{13}|ID)",
    ": PID ": r": +(?:\d+|PID) ",
    ":PID": r":(?:\d+|PID)",
    "=PID": r"=(?:\d+|PID)",
    ":ss": r":(?:\d\d|ss)",
}
# Two slips of Slurm 26.05 that batchlab does not copy.
SLIPS = {r"(?<=:ss) a(?= using )": "", r"(?m)(^slurm_\w+ error:)(?=\S)": r"\1 "}


def recorded(script):
    text = script.with_suffix(".out").read_bytes().decode(errors="surrogateescape")
    for slip, meant in SLIPS.items():
        text = re.sub(slip, meant, text)
    return text


def administer(lab, commands):
    """What root did before the case. A lab appoints its operator, where Slurm has AdminLevel."""
    for line in commands.splitlines():
        if "AdminLevel" in line:
            lab.world.front_end.appoint_operator("student")
        elif not line.startswith("sleep"):  # real accounting lags
            lab.world.kernel.spawn(shlex.split(line), user="root", host="login", cwd="/", env={})
            lab.world.kernel.run(100_000)
            assert [each.status for each in lab.world.kernel.take_exits()] == [0], line


def run(script, fuel, between=lambda lab: lab):
    conf = script.with_suffix(".conf")
    lab, _ = prepare_lab(free_cluster(str(conf if conf.exists() else HERE / "cluster.conf")))
    if script.with_suffix(".setup").exists():
        administer(lab, script.with_suffix(".setup").read_text())
    argv = ["bash", f"/run/case/{script.name}"]
    lab.world.kernel.start_shell(argv, user="student", host="login", script=script.read_text())
    lab.world.kernel.feed(b"")
    events = lab.apply(SkipUntilDone(), fuel=fuel)
    while (lab.busy or lab.waits) and lab.world.kernel.terminal.exit_status is None:
        lab = between(lab)
        events += lab.apply(carry_on(lab), fuel=fuel)
    return printed(events)


def masked_like(recording, output):
    """The output, where each line that fits the recording's masks is replaced by that line."""
    lines = output.split("\n")
    for number, expected in enumerate(recording.split("\n")[: len(lines)]):
        parts = re.split(f"({'|'.join(map(re.escape, MASKS))})", expected)
        if re.fullmatch("".join(MASKS.get(p) or re.escape(p) for p in parts), lines[number]):
            lines[number] = expected
    return "\n".join(lines)


@pytest.mark.parametrize("script", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_it_prints_what_was_recorded_also_when_restored_at_every_step(script):
    recording, output = recorded(script), run(script, fuel=100_000)
    assert masked_like(recording, output) == recording
    fuel = 500_000 if script.stem.startswith(("bigfile", "large_text")) else 1
    assert run(script, fuel=fuel, between=lambda lab: lab.copy()) == output
