python3 - <<'E'
import csv, math
from collections import defaultdict
rows = [("a", 1.5), ("b", 2.25), ("a", 4)]
with open("t.csv", "w", newline="") as f:
    w = csv.writer(f)
    w.writerow(["k", "v"])
    w.writerows(rows)
sums = defaultdict(float)
with open("t.csv") as f:
    for row in csv.DictReader(f):
        sums[row["k"]] += float(row["v"])
for k, v in sorted(sums.items(), key=lambda kv: -kv[1]):
    print(f"{k:<3}{v:6.2f} {math.sqrt(v):.3f}", "#" * round(v))
try:
    open("none")
except FileNotFoundError as e:
    print("missing:", e)
E
cat -A t.csv
