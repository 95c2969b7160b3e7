"""Programs that really run, as WebAssembly in the sandbox: students' own, and their compiler."""
