def queue_due_work() -> None:
    """Called twice a minute."""
