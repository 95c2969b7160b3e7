"""make, as GNU Make 4.3 behaves.

`reading` fills a `database` from makefiles, `planning` finds each target's rule, `updating` walks
the targets, and `recipes` runs their commands. `effects` says how an expansion waits for $(shell).
"""
