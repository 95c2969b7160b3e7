cat > f.py <<'END'
import mmap, multiprocessing as mp, os, sys, threading
from multiprocessing import shared_memory
import numpy as np

def ending(pid): return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
thread = threading.Thread(target=print, args=("a thread",)); thread.start(); thread.join()
sys.stdout.flush()
shared, own = mmap.mmap(-1, 4), [0]
for n in range(2):
    r, w = os.pipe()
    if not (pid := sorted([1], key=lambda _: own.append(os.fork())) and own.pop()):
        own[0] += 1; shared[n] = 65 + n
        if not (grandchild := os.fork()):
            os.dup2(w, 1); os.execvp("echo", ["echo", str(own)])
        sys.exit(3 + ending(grandchild))
    os.close(w); print(os.read(r, 99), ending(pid), own, shared[:2], flush=True)

def fill(task):
    block = shared_memory.SharedMemory(task[0])
    block.buf[task[1]] = np.frombuffer(raw, "d")[task[1]] = total.value + task[1]
    block.close()
raw, total = mp.RawArray("d", 3), mp.Value("l", 5)
block = shared_memory.SharedMemory(create=True, size=3)
with mp.get_context("fork").Pool(2) as pool: pool.map(fill, [(block.name, n) for n in range(3)])
total.value = 2 ** 40
print(list(block.buf), raw[:], total.value)
block.close(); block.unlink()
try: shared_memory.SharedMemory(block.name)
except FileNotFoundError: print("gone")
np.save("a.npy", np.arange(5)); print(np.load("a.npy", mmap_mode="r")[2:])
END
python3 -W ignore f.py
python3 -c 'import multiprocessing as mp
mp.set_start_method("fork")
with mp.Manager() as manager: left_over = manager.dict()
with mp.Pool(1) as pool: print(pool.map(abs, [-1]))'
