"""nproc, free, lscpu, uptime and nvidia-smi."""

from simcore.shell.clock import format_time, moment
from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.commands.support.words import count, parse_count, print_lines
from simcore.shell.fs import Gpu, HostFacts
from simcore.shell.fs.hosts import CPU_MODEL, memory_kb
from simcore.shell.kernel import Process
from simcore.shell.options import Args
from simcore.units import DAY, MINUTE

_DRIVER = "535.161.08"
_REBOOT_PERIOD = 91 * DAY


def host_facts(proc: Process) -> HostFacts:
    return proc.kernel.fs.hosts.facts(proc.host)


def usable_cpus(proc: Process) -> int:
    return proc.kernel.fs.hosts.share(proc.pid).cpus or host_facts(proc).cpus


@command(
    "nproc",
    "print how many CPUs this process may use",
    manual="Inside a job that is the job's share of the node. OMP_NUM_THREADS overrides it.",
    operands=(),
    options=options("--all  how many the node has\n--ignore=N  leave N out"),
)
def nproc(proc: Process, args: Args) -> int:
    threads = parse_count(proc.env.get("OMP_NUM_THREADS", ""))
    cpus = host_facts(proc).cpus if "all" in args else threads or usable_cpus(proc)
    proc.print(max(1, cpus - count(args.get("ignore") or "0", "number")))
    return 0


@command(
    "taskset",
    "print the CPUs that a process may use",
    usage="-c -p PID",
    manual="The CPUs are always numbered from 0 here.",
    operands=(),
    options=options("-p --pid  describe that process\n-c --cpu-list  as a list, not a mask"),
)
def taskset(proc: Process, args: Args) -> int:
    if "pid" not in args or len(args.operands) != 1:
        raise CommandError("the simulator cannot pin processes; ask Slurm with --cpus-per-task")
    other = proc.kernel.processes.get(count(args.operands[0], "PID argument"))
    if other is None or other.host != proc.host:
        raise CommandError(f"failed to get pid {args.operands[0]}'s affinity: No such process")
    cpus = usable_cpus(other)
    listed = f"0-{cpus - 1}" if cpus > 2 else ",".join("01"[:cpus])
    answer = f"list: {listed}" if "cpu-list" in args else f"mask: {(1 << cpus) - 1:x}"
    proc.print(f"pid {other.pid}'s current affinity {answer}")
    return 0


def _binary_size(kilobytes: int) -> str:
    size = float(kilobytes)
    for unit in ("Ki", "Mi", "Gi", "Ti"):
        if size < 1000 or unit == "Ti":
            break
        size /= 1024
    return "0B" if not size else f"{size:.1f}{unit}" if size < 9.95 else f"{int(size)}{unit}"


@command(
    "free",
    "print how much memory the node has, and how much is in use",
    manual="It shows the whole node, even inside a job that may use only a part.",
    operands=(),
    options=options("""
        -h --human  sizes such as 15Gi
        -m --mebi  in megabytes
        -g --gibi  in gigabytes
        -k --kibi  in kilobytes, as is the default
        -b --bytes  in bytes
        -t --total  add a line with the sums
    """),
)
def free(proc: Process, args: Args) -> int:
    memory = memory_kb(host_facts(proc))
    shift = {"bytes": 0, "mebi": 20, "gibi": 30}.get(
        args.last_of("bytes", "kibi", "mebi", "gibi") or "", 10
    )
    total, available = memory["MemTotal"], memory["MemAvailable"]
    rows = {
        "Mem:": [total, total - available, memory["MemFree"], 0, memory["Cached"], available],
        "Swap:": [0] * 3,
    }
    if "total" in args:
        rows["Total:"] = rows["Mem:"][:3]
    proc.print(
        " " * 8
        + "".join(
            f"{t:>12}" for t in ("total", "used", "free", "shared", "buff/cache", "available")
        )
    )
    for label, sizes in rows.items():
        texts = [_binary_size(size) if "human" in args else size << 10 >> shift for size in sizes]
        proc.print(f"{label:<8}" + "".join(f"{text:>12}" for text in texts))
    return 0


@command("lscpu", "describe the node's processors", operands=())
def lscpu(proc: Process, args: Args) -> int:
    facts = host_facts(proc)
    rows = {
        "Architecture": "x86_64",
        "CPU op-mode(s)": "32-bit, 64-bit",
        "Byte Order": "Little Endian",
        "CPU(s)": facts.cpus,
        "On-line CPU(s) list": f"0-{facts.cpus - 1}" if facts.cpus > 1 else 0,
        "Vendor ID": "GenuineIntel",
        "Model name": CPU_MODEL,
        "Thread(s) per core": facts.threads_per_core,
        "Core(s) per socket": facts.cores_per_socket,
        "Socket(s)": facts.sockets,
        "CPU MHz": "2500.000",
        "NUMA node(s)": facts.sockets,
    }
    print_lines(proc, [f"{name + ':':<33}{value}" for name, value in rows.items()])
    return 0


def uptime_line(proc: Process) -> str:
    days, rest = divmod(proc.now % _REBOOT_PERIOD, DAY)
    hours, minutes = divmod(rest // MINUTE, 60)
    load = ", ".join([f"{host_facts(proc).load:.2f}"] * 3)
    users = "0 users" if proc.group else "1 user"
    clock = format_time("%T", moment(proc.now))
    return f"{clock} up {days} days, {hours:2}:{minutes:02},  {users},  load average: {load}"


@command("uptime", "print how long the node has been up, and its load", operands=())
def uptime(proc: Process, args: Args) -> int:
    proc.print("", uptime_line(proc))
    return 0


def _gpu_name(gpu: Gpu) -> str:
    return gpu.model if gpu.model.startswith(("NVIDIA", "Tesla")) else f"NVIDIA {gpu.model.upper()}"


def _gpu_table(proc: Process, gpus: list[Gpu]) -> list[str]:
    def row(left: str, middle: str, right: str) -> str:
        return f"| {left:<39} | {middle:>20} | {right:>20} |"

    rule = f"+{'-' * 41}+{'-' * 22}+{'-' * 22}+"
    versions = f"NVIDIA-SMI {_DRIVER:<22} Driver Version: {_DRIVER:<12} CUDA Version: 12.2"
    lines = [
        format_time("%c", moment(proc.now)),
        f"+{'-' * 87}+",
        f"| {versions:<85} |",
        f"|{rule[1:]}",
        row(
            "GPU  Name                 Persistence-M",
            "Bus-Id        Disp.A",
            "Volatile Uncorr. ECC",
        ),
        row("Fan  Temp   Perf          Pwr:Usage/Cap", "Memory-Usage", "GPU-Util  Compute M."),
        f"|{rule[1:-1].replace('-', '=')}|",
    ]
    for index, gpu in enumerate(gpus):
        heat = f"N/A   {32 + gpu.busy_percent // 3}C    P0 {45 + 2 * gpu.busy_percent:>15}W / 300W"
        lines += [
            row(
                f"{index:3}  {_gpu_name(gpu)[:29]:<30} On",
                f"00000000:{index + 1:02X}:00.0 Off",
                "0",
            ),
            row(
                heat,
                f"{gpu.used_mb}MiB / {gpu.memory_mb:5}MiB",
                f"{gpu.busy_percent}%      Default",
            ),
            rule,
        ]
    return lines


def _gpu_query(args: Args, gpus: list[Gpu]) -> list[str]:
    style, names = args.get("format") or "", [name.strip() for name in args["query-gpu"].split(",")]
    if "csv" not in style:
        raise CommandError(
            "\"--format=\" switch is missing. Please run 'nvidia-smi -h' for help.", 2
        )
    units = {
        name: "MiB" if name.startswith("memory.") else "%" * ("utilization" in name)
        for name in names
    }
    lines = [", ".join(f"{name} [{units[name]}]" if units[name] else name for name in names)]
    for index, gpu in enumerate(gpus):
        values = {
            "index": index, "name": _gpu_name(gpu), "gpu_name": _gpu_name(gpu), "count": len(gpus),
            "driver_version": _DRIVER, "memory.total": gpu.memory_mb, "memory.used": gpu.used_mb,
            "memory.free": gpu.memory_mb - gpu.used_mb, "utilization.gpu": gpu.busy_percent,
            "utilization.memory": 100 * gpu.used_mb // max(gpu.memory_mb, 1),
            "temperature.gpu": 32 + gpu.busy_percent // 3,
        }  # fmt: skip
        for name in names:
            if name not in values:
                raise CommandError(f'Field "{name}" is not a valid field to query.', 2)
        cells = (
            f"{values[name]} {units[name] * ('nounits' not in style)}".rstrip() for name in names
        )
        lines.append(", ".join(cells))
    return lines["noheader" in style :]


@command(
    "nvidia-smi",
    "describe the GPUs that this job was given",
    manual="A job sees only the GPUs that it asked for, so try: srun -p gpu --gpus=1 nvidia-smi",
    operands=(),
    usage_status=2,
    options=options("""
        -L --list-gpus  one line for each
        --query-gpu=FIELDS  print index, name, memory.total, memory.used, utilization.gpu, ...
        --format=STYLE  csv, with noheader and nounits if wanted
        lacking: -i -l -q --id --loop --query --query-compute-apps
    """),
)
def nvidia_smi(proc: Process, args: Args) -> int:
    if args.operands:
        raise CommandError(f"the simulator does not support '{args.operands[0]}'", 2)
    installed, given = host_facts(proc).gpus, proc.kernel.fs.hosts.share(proc.pid).gpus
    if not installed:
        proc.print(
            "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver. "
            "Make sure that the latest NVIDIA driver is installed and running.\n"
        )
        return 9
    gpus = [gpu for index, gpu in enumerate(installed) if given is None or index in given]
    if not gpus:
        proc.print("No devices were found")
        return 6
    if "list-gpus" in args:
        print_lines(proc, [f"GPU {index}: {_gpu_name(gpu)}" for index, gpu in enumerate(gpus)])
    else:
        print_lines(proc, _gpu_query(args, gpus) if "query-gpu" in args else _gpu_table(proc, gpus))
    return 0
