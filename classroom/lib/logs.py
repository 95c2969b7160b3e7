"""Log lines as JSON, without the secrets that addresses can hold."""

import json
import logging
import re
from datetime import UTC, datetime

_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **{
                key: getattr(record, key)
                for key in ("lab", "step", "task", "status_code")
                if hasattr(record, key)
            },
        }
        if request := getattr(record, "request", None):
            # Join links and invitations carry their secret in the path, so name the route.
            route = f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"
            line["message"] = record.getMessage().replace(request.path, route)
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return _CREDENTIALS.sub("***@", json.dumps(line, default=str))
