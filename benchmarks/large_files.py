"""Everyday commands on a large table: CPU time in all, and the longest that a lab keeps a worker.

Usage: python -m benchmarks.large_files [MEGABYTES]
"""

import io
import random
import sys
import tarfile
from time import process_time

from simcore.cli.shell import free_cluster
from simcore.lab.driving import printed
from simcore.lab.inputs import Input, Line, Resume
from simcore.lab.setup import create_lab

LINES = [
    "tar -xzf t.tgz",
    "wc t.tsv",
    "head -n 1 t.tsv",
    "tail -n 1 t.tsv",
    "grep -c gene777 t.tsv",
    "cut -f 3 t.tsv | sort | uniq -c",
    "sort t.tsv > sorted; rm sorted",
    "sort -k 4,4n t.tsv | head -n 1",
    "md5sum t.tsv",
    "cat t.tsv | sha256sum",
    "cmp t.tsv t.tsv",
    "split -l 100000 t.tsv; rm x??",
    "dd if=t.tsv of=d status=none; rm d",
    "paste - - < t.tsv | wc -l",
    "tac t.tsv | wc -l",
    "tar -czf u.tgz t.tsv",
    "zip -q t t.tsv; unzip -tq t",
]


def archive(size: int) -> bytes:
    draw, table = random.Random(1), io.BytesIO()
    while table.tell() < size:
        kind, start = draw.choice(["exon", "gene", "CDS"]), draw.randrange(10**8)
        notes = f'gene_id "gene{draw.randrange(20_000)}"; transcript_id "tr{start % 50_000}";'
        table.write(f"2L\tbench\t{kind}\t{start}\t{start + 500}\t.\t+\t.\t{notes * 2}\n".encode())
    packed, info = io.BytesIO(), tarfile.TarInfo("t.tsv")
    info.size = table.tell()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        tar.addfile(info, io.BytesIO(table.getvalue()))
    return packed.getvalue()


def main() -> None:
    lab, _ = create_lab(free_cluster("workshop"))
    lab.files.write("t.tgz", archive(int(sys.argv[1] if sys.argv[1:] else 100) * 1_000_000))
    for line in LINES:
        given: Input = Line(line)
        times, output = list[float](), ""
        while not times or lab.busy:
            began = process_time()
            output += printed(lab.apply(given))
            times.append(process_time() - began)
            given = Resume()
        shown = output.strip()[-50:]
        print(f"{line:34}{sum(times):6.1f} s, longest {1000 * max(times):4.0f} ms  {shown!r}")


if __name__ == "__main__":
    main()
