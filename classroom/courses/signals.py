"""How courses tell the apps above them of a change. Each is sent after the commit."""

from django.dispatch import Signal

# assignment: it was created, published or moved to another version, so it needs variants.
assignment_published = Signal()

# membership_ids: these places lost a role, were dropped or changed hands, so their sockets close.
access_changed = Signal()
