# A line gives 64 bits each time that it runs, and so do the less usual ways to make an array.
cat > again.py <<'END'
import array, random, struct, sys, warnings
import numpy as np
warnings.simplefilter("ignore")
big, odd = 2_000_000_000, np.array([-3.5, 300, 5e9, 1e19, np.nan])
def results():
    yield np.zeros(1, int).dtype, np.arange(2).dtype, np.array([big]) * 2, np.argsort([1]).dtype
    yield sys.maxsize, struct.calcsize("l"), array.array("l").itemsize, np.random.randint(1, size=1).dtype
    yield np.ndarray(2, int).nbytes, np.ndarray((2,), dtype=int, buffer=np.array([7, big * 3]))
    yield np.recarray(1, [("a", int)]).itemsize, np.dtype("l"), isinstance(np.uint8(1), np.uint8)
    yield np.ptp([-big, big]), np.mean([big, big], dtype=int), np.linalg.trace([[big, 0], [0, big]])
    yield [odd.astype(kind).tolist() for kind in (int, np.int32, np.uint8, np.uint64)]
    yield np.uint8(odd[:2]), np.array(odd[3:], dtype=int), np.full(1, np.nan, int)
    yield np.genfromtxt(["1 2.5", "3 4"], dtype=None).dtype
    yield hash(10**12), hash(-1.5), hash((1, (2.5, -1))), hash(-1), {(1, 2): 3}[1, 2]
    yield random.Random(1.5).random(), random.Random(-1e30).random()
runs = [list(map(repr, results())) for _ in range(4)]
print(*runs[-1], runs[0] == runs[-1], sep="\n")
END
python3 again.py
