"""git. `storage` reads and writes a real `.git`, and `subcommands` has what students type.

A subcommand is a plain function of a `Session`. It changes nothing but the object store: its
output and its writes are noted, and carried out once it has returned. So it can be paused when
it has used a slice of fuel, and run again from its start. `Session.kept` remembers costly results.
"""
