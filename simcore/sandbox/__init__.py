"""Child processes that run what the simulator cannot meter itself, and that can be killed."""

from simcore.sandbox.pool import Sandbox, shared_sandbox

__all__ = ["Sandbox", "shared_sandbox"]
