"""The SSH gateway: a student's own ssh, scp, sftp and rsync reach the lab of their page."""
