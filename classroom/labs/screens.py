"""What each session of a lab has been sent of a full-screen program's screen."""

from classroom.labs.exchange import Request
from simcore.lab.screen import Frame, changes
from simcore.shell.kernel.terminal import Picture

MAX_SESSIONS = 8


class SentScreens:
    def __init__(self) -> None:
        # By session: the id of its last request, and the picture that answered it.
        self._sent: dict[int, tuple[int, Picture]] = {}

    def frame(self, request: Request, picture: Picture | None) -> Frame | None:
        """The whole screen, or only its changes if this worker sent the session's last one."""
        answered, before = self._sent.pop(request.session, (None, None))
        if picture is None:
            return None
        self._sent[request.session] = request.id, picture
        if len(self._sent) > MAX_SESSIONS:
            del self._sent[next(iter(self._sent))]
        return changes(before if answered == request.id - 1 else None, picture)
