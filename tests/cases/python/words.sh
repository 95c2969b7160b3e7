cat > w.py <<'END'
import array, csv, ctypes, functools, multiprocessing, pickle, struct, sys
print(min(sys.maxsize, 5_000_000_000), csv.field_size_limit(sys.maxsize), [1, 2][:sys.maxsize])
print(struct.calcsize("il"), struct.calcsize("<l"), struct.unpack("l", struct.pack("l", 2**40)))
print(struct.Struct("2L").size, isinstance(struct.Struct("i"), struct.Struct), ctypes.c_long(2**40).value)
longs = array.array("l", [2**40, 1])
print(longs.itemsize, isinstance(longs[1:], array.array), list(pickle.loads(pickle.dumps(longs))))
print(array.array("d", [1]), multiprocessing.Array(ctypes.c_long, [2**40]).get_obj()[0])

class Pair(array.array):
    pass
print(Pair("i", [1, 2]), isinstance(longs, Pair))

@functools.cache
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)
sys.setrecursionlimit(20000)
print(fib(1500) % 1000007)

chain = None
for _ in range(120000):
    chain = [Pair, chain]
del chain
END
python3 w.py
