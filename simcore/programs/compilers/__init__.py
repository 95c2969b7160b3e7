"""The commands that build programs: gcc and its kin, and ar. The sandbox does the compiling."""
