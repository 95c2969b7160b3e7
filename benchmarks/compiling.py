"""The CPU time of compiling and running a small program: python -m benchmarks.compiling"""

import os
from pathlib import Path
from statistics import median
from time import process_time

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish, printed, type_lines
from simcore.lab.inputs import SaveFile
from simcore.lab.setup import Setup, create_lab

_PROGRAMS = {
    "gcc -O2 a.c -lm": """#include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            double sum = 0;
            for (int i = 0; i < 100000; i++) sum += sqrt(rand() % 100);
            printf("%d %f\\n", ROUND, sum);
        }""",
    "g++ -O2 a.cpp": """#include <algorithm>
        #include <iostream>
        #include <vector>
        int main() {
            std::vector<int> numbers{3, 1, 2};
            std::sort(numbers.begin(), numbers.end());
            std::cout << ROUND << ' ' << numbers[0] << std::endl;
        }""",
}


def _cpu_seconds() -> float:
    """Of this process and of the sandbox's, which are still running."""
    pids = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return process_time() + sum(int(s[11]) + int(s[12]) for s in stats) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    lab, _ = create_lab(Setup(builtin_cluster("campus")))
    for command, source in _PROGRAMS.items():
        finish(lab, SaveFile(command.split()[2], source.encode()))
        costs = []
        for number in range(4):  # each is a new binary, which must be translated
            began = _cpu_seconds()
            output = printed(type_lines(lab, f"{command} -DROUND={number} && ./a.out"))
            costs.append(_cpu_seconds() - began)
            assert output.startswith(f"{number} "), output
        print(f"{command}: {median(costs[1:]):.2f} s, and {costs[0]:.2f} s the first time")


if __name__ == "__main__":
    main()
