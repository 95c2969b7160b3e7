# Locks on files, and a file that several workers fill through a mapping.
cat > add.py <<'END'
import fcntl, sys, time
with open("total", "r+") as f:
    (fcntl.lockf if sys.argv[2:] else fcntl.flock)(f, fcntl.LOCK_EX)
    total = int(f.read())
    time.sleep(0.1)
    f.seek(0)
    f.write(f"{total + int(sys.argv[1])}\n")
END
echo 0 > total
for n in 1 20; do python3 add.py $n & done; wait
for n in 300 4000; do python3 add.py $n part & done; wait
cat total
cat > fill.py <<'END'
import fcntl, mmap, multiprocessing
import numpy as np
def fill(row):
    np.memmap("grid", int, "r+", shape=(3, 2))[row] = row << 40
grid = np.memmap("grid", dtype=int, mode="w+", shape=(3, 2))
with multiprocessing.Pool(2) as pool:
    pool.map(fill, [1, 2])
grid[0, 1] = 5
print(grid.tolist(), np.fromfile("grid", int).tolist())
with open("total", "r+b") as f, open("total") as other:
    with mmap.mmap(f.fileno(), 0) as text:
        text[:2] = b"##"
    print(f.read())
    fcntl.flock(f, fcntl.LOCK_SH)
    try:
        fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        print(error)
END
python3 fill.py
