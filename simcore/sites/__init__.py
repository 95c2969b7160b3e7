"""A site: one centre's cluster, accounts, software, storage and habits. See docs/sites.md."""
