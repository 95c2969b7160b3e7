"""LTI 1.3: launches from an LMS, deep linking, roster sync and grade return."""
