cat > n.py <<'END'
import numpy as np
a = np.arange(100000)
print(a.dtype, (a * a).sum(), np.array([2, 3]) ** 35, np.prod(range(1, 20)), np.power(2, 40))
print(np.zeros(2, dtype=int).dtype, np.ones(2).astype(int).dtype, np.int_, a.dtype == int)
print(((a > 5) * 10**6 * 10**6)[-1], (a > 5).sum() * 10**9, np.full(10**5, 250, np.uint8).sum() * 999)
print(a.argmax() ** 3, np.argsort(a)[-1] ** 3, np.where(a > 99998)[0] ** 3, np.cumsum([2**30] * 4))
print(np.bincount(np.array([1, 1, 3])), np.repeat([7, 8], np.array([2, 1])), a.take(np.array([4])))
print(np.arange(3, dtype=np.int32).dtype, np.array([1], "i4").dtype, np.dot([2**20], [2**20]))
np.random.seed(1)
print(np.random.randint(0, 10**6, 2) ** 3, np.random.randint(10**12), np.random.permutation(4).dtype)
print(np.random.default_rng(1).permutation(4), np.iinfo(int).max, np.add.reduce([2**30] * 4))
print(repr(np.arange(3)), np.add.reduceat(a, np.array([0, 4])), np.vectorize(lambda x: 10**6)(a)[0] ** 2)
print(np.linalg.matrix_power([[1, 1], [1, 0]], 60)[0], isinstance(np.add, np.ufunc))
B, m = 100000, a > 5
print(np.r_[B, 1] * B, np.mgrid[0:B][-1:] ** 2, np.matrix([[B]]) * B, np.ma.arange(B).sum())
print((m % 2 * B * B)[-1], np.mean(a).astype(int) ** 2, np.einsum("i,i", [B], [B]), np.dtype(int))
print(np.array([(B, 1.0)], dtype=[("n", int), ("x", float)])["n"] * B, np.poly1d([B, 0])(B))
leaked = np.rec.array([(B, 1.0)], names="n,x").n
print(leaked * B, leaked[0] * B, leaked @ leaked, leaked.dot(leaked), np.square(leaked), 2 ** (leaked % 60))
asked = np.array([B], np.int32)
print(asked * B, asked.astype("int32") % (B + 1) * B, type(asked[0]), isinstance(asked[0], np.int32))
END
python3 n.py
