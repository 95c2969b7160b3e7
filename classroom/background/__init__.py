"""Work that happens outside a request: queued tasks, heartbeats and long-lived threads."""
