"""--tres-per-task, which says in one list what --cpus-per-task and --gpus-per-task say."""

import re
from collections.abc import Mapping

from simcore.slurm.errors import RejectedError, not_simulated

_CPUS = re.compile(r"cpu[=:](.*)")
_GPUS = re.compile(r"gres[/:]gpu(?::([A-Za-z][^=:]*))?(?:[=:](.*))?")


def plain_options(text: str) -> list[tuple[str, str]]:
    """The options that `cpu=2,gres/gpu=1` stands for."""
    options = []
    for item in filter(None, text.split(",")):
        if cpus := _CPUS.fullmatch(item):
            if not cpus[1].strip("0"):
                raise RejectedError(f"Invalid --tres-per-task={item}", level="fatal: ")
            options.append(("cpus-per-task", cpus[1]))
        elif gpus := _GPUS.fullmatch(item):
            options.append(("gpus-per-task", ":".join(filter(None, (gpus[1], gpus[2] or "1")))))
        elif item.startswith(("gres", "license")):
            raise not_simulated(f"--tres-per-task={item}")
        else:
            name = re.split("[=:]", item)[0]
            raise RejectedError(f"Invalid TRES for --tres-per-task: {name}", level="fatal: ")
    return options


def tres_per_task(options: Mapping[str, str]) -> str:
    items = [f"cpu={options['cpus-per-task']}"] if "cpus-per-task" in options else []
    if gpus := options.get("gpus-per-task"):
        kind, _, count = gpus.rpartition(":")
        items.append(f"gres/gpu{kind and ':'}{kind}={count}")
    return ",".join(items)


def tres_binding(options: Mapping[str, str]) -> str:
    """GPUs that are asked for each task are also bound to it."""
    count = options.get("gpus-per-task", "").rpartition(":")[2]
    binding = options.get("gpu-bind") or (count and f"per_task:{count}")
    return binding and f"gres/gpu:{binding}"


def check_variables_agree(env: Mapping[str, str]) -> None:
    plain, listed = env.get("SLURM_CPUS_PER_TASK"), env.get("SLURM_TRES_PER_TASK", "")
    if plain and plain != dict(plain_options(listed)).get("cpus-per-task", plain):
        raise RejectedError(
            "cpus-per-task set by two different environment variables "
            f"SLURM_CPUS_PER_TASK={plain} != SLURM_TRES_PER_TASK={listed}",
            level="fatal: ",
        )
