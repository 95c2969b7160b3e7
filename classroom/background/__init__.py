"""Work that happens after a request, on the bulk queue."""
