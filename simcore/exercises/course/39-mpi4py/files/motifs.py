"""Reads one seed on each line, and counts the motifs in the strand of DNA that each one gives.

Usage: python3 motifs.py < seeds.txt
"""

import sys
from collections import Counter

from mpi4py import MPI


def motifs(seed, length):
    counts, motif = Counter(), "AAA"
    for _ in range(length):
        seed = (seed * seed + 12345) % 999999937
        motif = motif[1:] + "ACGT"[seed % 4]
        counts[motif] += 1
    return counts


comm = MPI.COMM_WORLD
# Only rank 0 gets standard input.
seeds = [int(line) for line in sys.stdin] if comm.rank == 0 else []

total = Counter()
for seed in seeds:
    total += motifs(seed, {{ length }})

if comm.rank == 0:
    for motif, count in sorted(total.items(), key=lambda item: (-item[1], item[0]))[:5]:
        print(motif, count)
