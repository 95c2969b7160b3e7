"""Lmod, as the `module` command uses it.

From the bottom: `lua` and `tcl` are small interpreters. `modulefile` runs a file with one of them
and reports its actions. `tree` finds modules in the lab's files and in the site's `catalogue`.
`loading` applies actions to the environment, and `listing` and `spider` write the reports.
"""
