"""The student's laptop, and getting from one host to another: ssh and the tools that use it."""
