cat > p.py <<'END'
import multiprocessing as mp, os, signal, subprocess, time

mp.set_start_method("fork")
def count(total, results, shared, end):
    for _ in range(20):
        with total.get_lock():
            total.value += 1
    shared.append(os.getppid() == parent)
    results.put(end.recv() * 2)

parent, total, results = os.getpid(), mp.Value("i", 0), mp.Queue()
with mp.Manager() as manager:
    shared, ends = manager.list(), [mp.Pipe() for _ in range(2)]
    workers = [mp.Process(target=count, args=(total, results, shared, end)) for _, end in ends]
    for n, worker in enumerate(workers):
        worker.start()
        ends[n][0].send(n + 1)
    print(sorted(results.get() for _ in workers))
    for worker in workers:
        worker.join()
    print(total.value, list(shared))

sleeper = mp.Process(target=time.sleep, args=(60,))
sleeper.start()
sleeper.join(0.1)
sleeper.terminate()
sleeper.join()
print(sleeper.exitcode, flush=True)

print(os.system("exit 3") >> 8, os.popen("echo hi").read().strip())
print(len(subprocess.run(["cat"], input=b"x" * 300000, capture_output=True).stdout))
for command in (["sleep", "9"], ["no-such-command"]):
    try:
        subprocess.run(command, timeout=0.2)
    except (subprocess.TimeoutExpired, OSError) as error:
        print(type(error).__name__, getattr(error, "errno", ""))

def give_up(*_):
    raise TimeoutError("alarm")
signal.signal(signal.SIGALRM, give_up)
signal.setitimer(signal.ITIMER_REAL, 0.01)
try:
    while True:
        pass
except TimeoutError as error:
    print(error)
open("unclosed", "w").write("kept\n")
log = open("unclosed", "a")
log.write("too\n")
END
python3 p.py; cat unclosed
