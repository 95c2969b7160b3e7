"""Runs WebAssembly guests in simulated time. Only the sandbox's child process imports this."""
