"""The CPU time that it takes to open the sandbox on a site of 3,000 nodes and 3,000 modules."""

from time import process_time

from benchmarks import modules
from simcore.exercises import draw_variant, load_exercise, on_site, sandbox_exercise
from simcore.exercises.setting import open_lab
from simcore.lab.driving import printed, type_lines
from simcore.sites.model import Site
from simcore.sites.reading import read_site

RACKS, NODES_IN_A_RACK = 75, 40


def folder() -> dict[str, bytes]:
    """Each node has a line of its own, and each rack a feature."""
    lines = ["ClusterName=large", "DefMemPerCPU=1000", "PartitionName=all Nodes=ALL Default=YES"]
    lines += [
        f"NodeName=r{rack}n{node:02} CPUs=128 RealMemory=256000 Features=rack{rack}"
        for rack in range(RACKS)
        for node in range(NODES_IN_A_RACK)
    ]
    texts = {f"modulefiles{path[3:]}": text for path, text in modules.site().files.items()}
    texts["slurm.conf"] = "\n".join(lines)
    texts["site.yaml"] = "modules: {root: /mf, load: [gcc, openmpi]}"
    return {path: text.encode() for path, text in texts.items()}


def main() -> None:
    start = process_time()
    stored = read_site(folder()).site.encode()
    print(f"{process_time() - start:6.3f} s  reading the site, once; it is {len(stored):,} bytes")
    start = process_time()
    site = Site.decode(stored)
    for seed, which in enumerate(("first", "second")):
        sandbox = on_site(load_exercise(sandbox_exercise()), site)
        lab, _ = open_lab(sandbox, draw_variant(sandbox, seed), "ada")
        output = printed(type_lines(lab, "sinfo -s; module list; srun hostname"))
        assert "/0/3000" in output, output
        print(f"{process_time() - start:6.3f} s  the {which} lab, with three commands")
        start = process_time()
    print(f"A lab's snapshot is {len(lab.snapshot()):,} bytes")


if __name__ == "__main__":
    main()
