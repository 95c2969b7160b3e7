"""awk, as gawk has it.

`syntax` parses a program, and `compiler` turns it into a flat list of instructions, with the
closures of `expressions` and `functions` inside them. All that changes while it runs is plain
data in `Memory` and `Streams`, so a program can pause between any two instructions.
"""
