"""Running the service: health, metrics, backups and personal data."""
