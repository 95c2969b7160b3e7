import pytest

from simcore.lab.driving import finish, transcript
from simcore.lab.inputs import Line, SkipUntilDone
from simcore.lab.setup import Setup, create_lab
from simcore.sites.model import Site
from simcore.sites.reading import read_site

CONF = """\
ClusterName=hill
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
AccountingStorageEnforce=associations,limits,qos
NodeName=c[1-4] CPUs=8 RealMemory=32000
NodeName=g1 CPUs=8 RealMemory=32000 Gres=gpu:a100:2
PartitionName=accel Nodes=g1
PartitionName=work Nodes=c[1-4] Default=YES MaxTime=1-00:00:00 """


def read(files=None, conf=""):
    given = {"slurm.conf": CONF + conf, **(files or {})}
    return read_site({k: v.encode() if isinstance(v, str) else v for k, v in given.items()})


class Visitor:
    """Types into a lab of the stored site. The lab is stored and restored before every line."""

    def __init__(self, site, **setup):
        site = Site.decode(site.encode())
        self.lab, events = create_lab(Setup(site.cluster_for("ada"), "ada", site=site, **setup))
        self.greeting = transcript(events)

    def __call__(self, line):
        self.lab = self.lab.copy()
        events = [*finish(self.lab, Line(line)), *finish(self.lab, SkipUntilDone())]
        return transcript(events).partition("\n")[2]


@pytest.fixture
def visit():
    return lambda files=None, conf="", **setup: Visitor(read(files, conf).site, **setup)
