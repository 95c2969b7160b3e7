"""Students' labs: the worker that runs them, and the store that holds them."""
