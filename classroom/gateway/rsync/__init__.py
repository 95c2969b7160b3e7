"""The server's end of rsync. The rules for listing, comparing and deleting are the simulator's."""
