"""Students' labs: what is stored, the worker that steps them and the socket."""
