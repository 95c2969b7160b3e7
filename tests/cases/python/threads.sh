cat > t.py <<'END'
import asyncio, queue, subprocess, threading, time
from concurrent.futures import ThreadPoolExecutor

work, seen, mine = queue.Queue(2), [], threading.local()
def consume():
    mine.name = "consumer"
    while (item := work.get()) is not None:
        seen.append(item)
mine.name = "main"
consumer = threading.Thread(target=consume)
consumer.start()
for item in [*range(6), None]:
    work.put(item)
consumer.join()
print(seen, mine.name)

stop = False
def spin():
    while not stop:
        pass
spinner = threading.Thread(target=spin)
spinner.start()
time.sleep(0.01)
stop = True
spinner.join()

began = time.time()
with ThreadPoolExecutor(3) as pool:
    print(list(pool.map(lambda n: subprocess.getoutput(f"sleep 1; echo {n}"), range(3))))
print("together:", time.time() - began < 2)

async def later(seconds):
    await asyncio.sleep(seconds)
    print("after", seconds)
async def both():
    await asyncio.gather(later(0.2), later(0.1))
asyncio.run(both())
threading.Timer(0.1, print, ["last"]).start()
END
python3 t.py
