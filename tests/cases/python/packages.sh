cat > p.py <<'END'
import warnings
import numpy as np, pandas as pd
from scipy import linalg, ndimage, sparse
big, series = 10**10, pd.Series([3, 1, 2])
order = series.argsort().to_numpy().copy(); order[:1] = np.array([big])
print(order, series.index.get_indexer([1]) * big, np.logspace(9, 11, 3, dtype=int), np.mod(big, 7))
print(linalg.hadamard(2)[1] * big, ndimage.convolve([10**5] * 2, [10**5] * 2), np.ma.masked_less([10**5], 0) ** 2)
print(linalg.hadamard(2).dtype, linalg.circulant([1]).dtype)
print(sparse.csr_array(([2 * 10**9] * 2, ([0, 0], [0, 0]))).toarray())
with warnings.catch_warnings(record=True) as heard:
    np.array([1.0, 0]) / 0, np.log(0), np.sqrt([-1.0]), np.exp(1000), np.array([np.inf]) / 2
print(*(each.message for each in heard), sep="\n")
with np.errstate(divide="raise"):
    try: 1 / np.zeros(1)
    except FloatingPointError as error: print("raised", error)
END
python3 p.py
python3 -m venv --without-pip env
echo 'X = 5' > "$(env/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/mine.py"
env/bin/python -c 'import mine, os, subprocess
child = subprocess.Popen("sleep 30; echo late", shell=True, start_new_session=True)
os.killpg(os.getpgid(child.pid), 15); print(mine.X, child.wait())'
