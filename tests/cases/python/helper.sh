cat > stats.py <<'E'
import sys
import statistics

def main():
    if len(sys.argv) != 2:
        print("usage: stats.py FILE", file=sys.stderr)
        sys.exit(2)
    with open(sys.argv[1]) as f:
        values = [float(line) for line in f if line.strip()]
    print(f"n={len(values)} mean={statistics.mean(values):.2f} max={max(values)}")

if __name__ == "__main__":
    main()
E
seq 1 2 9 > v.txt; python3 stats.py v.txt; python3 stats.py; echo $?
python3 -c "print(30 / 10.9)"; seq 4 | python3 -c 'import sys; print(sum(int(x) for x in sys.stdin))'
N=5 python3 -c 'import os; print(int(os.environ["N"]) * 2, os.getenv("M", "none"))'
