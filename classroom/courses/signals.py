"""How courses tell higher apps of a change. Each comment says when it is sent, and with what."""

from django.dispatch import Signal

# After the commit. assignment: it was published or moved to another version and needs variants.
assignment_published = Signal()

# After the commit. membership_ids: they lost a role, were dropped or got another account.
access_changed = Signal()

# After the commit. course: it has another site, or none.
site_changed = Signal()

# Inside the transaction. assignment: its dates, penalty or extensions changed.
terms_changed = Signal()

# Inside the transaction. course, before: it has another time zone than `before`.
zone_changed = Signal()

# Inside the transaction. keep, duplicate: two memberships turned out to be one person.
memberships_merged = Signal()

# Inside the transaction. source, course: a course was copied to a new term.
course_copied = Signal()
