"""--tres-per-task, which says in one list what --cpus-per-task and --gpus-per-task say."""

import re
from collections.abc import Mapping

from simcore.slurm.errors import BAD_TRES, RejectedError, not_simulated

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
    """Slurm repeats the items that were typed, and adds those of the plain options."""
    items = (
        {"cpus-per-task": f"cpu={options['cpus-per-task']}"} if "cpus-per-task" in options else {}
    )
    typed: dict[str, str] = {}
    for item in options.get("tres-per-task", "").split(","):
        typed |= {key: item for key, value in plain_options(item) if options.get(key) == value}
    items = {key: item for key, item in items.items() if key not in typed} | typed
    if gpus := options.get("gpus-per-task"):
        kind, _, count = gpus.rpartition(":")
        items.setdefault("gpus-per-task", f"gres/gpu{kind and ':'}{kind}={count}")
    return ",".join(items.values())


def gpu_binding(text: str) -> str:
    """The --gpu-bind that `--tres-bind=gres/gpu:closest` stands for."""
    if not text.startswith("gres/gpu:"):
        raise RejectedError(f"Batch job submission failed: {BAD_TRES}")
    return text.removeprefix("gres/gpu:")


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
