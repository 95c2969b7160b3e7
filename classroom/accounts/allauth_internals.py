"""Everything that we import from outside allauth's public interface.

pyproject.toml pins allauth to one minor version. Check these names when you raise it.
"""

from allauth.account.internal.flows.login import record_authentication
from allauth.account.internal.userkit import filter_users_by_email
from allauth.core.internal.ratelimit import RateLimitUsage, consume, get_ip

__all__ = ["RateLimitUsage", "consume", "filter_users_by_email", "get_ip", "record_authentication"]
