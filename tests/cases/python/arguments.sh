cat > sim.py <<'E'
#!/usr/bin/env python3
import argparse, json, os
parser = argparse.ArgumentParser(description="A small simulation")
parser.add_argument("name")
parser.add_argument("-n", "--steps", type=int, default=3, help="how many")
parser.add_argument("--verbose", action="store_true")
args = parser.parse_args()
os.makedirs("out", exist_ok=True)
with open(os.path.join("out", args.name + ".json"), "w") as f:
    json.dump({"steps": args.steps, "verbose": args.verbose}, f)
E
chmod +x sim.py; ./sim.py first --steps 5 --verbose; cat out/first.json; echo
./sim.py; ./sim.py x -n many; ./sim.py -h
