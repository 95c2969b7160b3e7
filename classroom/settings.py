"""Django's settings. docs/administration.md lists the environment variables read here."""

import logging
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from classroom.accounts.settings import *  # noqa: F403
from classroom.lib.environment import (
    data_folder,
    one_of,
    public_url,
    service_url,
    stored_secret,
    whole_number,
)
from classroom.signon.settings import *  # noqa: F403
from simcore.errors import InputError

BASE_DIR = Path(__file__).resolve().parent
DATA_DIR = data_folder()
DEMO = os.environ.get("BATCHLAB_DEMO") == "1"
DEBUG = False
SECRET_KEY = os.environ.get("BATCHLAB_SECRET_KEY") or stored_secret(DATA_DIR / "secret-key")

# The address that users type, without a final slash. Links in mail and on slips start with it.
PUBLIC_URL = public_url()
# The port that students are told to give ssh. 0 means that there is no gateway.
SSH_PORT = whole_number("BATCHLAB_SSH_PORT", 0)
ALLOWED_HOSTS = [urlsplit(PUBLIC_URL).hostname or "", "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = 1
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "classroom.lib",
    "classroom.background",
    "classroom.accounts",
    "classroom.courses",
    "classroom.labs",
    "classroom.grading",
    "classroom.live",
    "classroom.authoring",
    "classroom.passing",
    "classroom.paths",
    "classroom.rosters",
    "classroom.similarity",
    "classroom.studies",
    "classroom.signon",
    "classroom.lti",
    "classroom.api",
    "classroom.gateway",
    "classroom.ops",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "classroom.lib.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "classroom.lib.once.forms_act_once",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "classroom.accounts.browsers.RememberBrowser",
    "classroom.signon.gate.SecondFactorGate",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "classroom.urls"
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "classroom.accounts.templatetags.installation",
                "classroom.courses.templatetags.display",
                "classroom.lib.tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "classroom.courses.pages.course_context",
            ],
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "batchlab.sqlite3",
        "OPTIONS": {
            # SQLite has no row locks, so every transaction takes the write lock at once.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
}
if database_url := service_url("DATABASE_URL"):
    if not database_url.startswith("postgres"):
        raise InputError("DATABASE_URL must start with postgresql://")
    DATABASES["default"] = dj_database_url.parse(database_url)
    patience = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 10_000}
    DATABASES["default"]["OPTIONS"] = patience | DATABASES["default"].get("OPTIONS", {})
    # A lab worker repeats a few queries, which PostgreSQL then plans only once.
    if os.environ.get("BATCHLAB_PART") == "worker":
        DATABASES["default"]["OPTIONS"] |= {"server_side_binding": True, "prepare_threshold": 2}
    # Daphne gives each request a thread; only a pool keeps their connections few.
    if os.environ.get("BATCHLAB_PART") == "web":
        DATABASES["default"]["OPTIONS"]["pool"] = {
            "min_size": 2,
            "max_size": 10,
            "reconnect_timeout": 1,
        }

REDIS_URL = service_url("REDIS_URL")
CACHES: dict[str, Any] = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}
CHANNEL_LAYERS: dict[str, Any] = {
    "default": {
        "BACKEND": "channels.layers.InMemoryChannelLayer",
        "CONFIG": {"capacity": 10_000, "group_expiry": 10 * 365 * 24 * 3600},
    }
}
if REDIS_URL:
    if not REDIS_URL.startswith(("redis://", "rediss://")):
        raise InputError("REDIS_URL must start with redis:// or rediss://")
    CACHES["default"] = {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"socket_connect_timeout": 2, "socket_timeout": 5},
    }
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        # Unlike keys, channels are shared between the numbered databases of one Redis.
        "CONFIG": {
            "hosts": [
                {"address": REDIS_URL, "health_check_interval": 5, "socket_connect_timeout": 2}
            ],
            "prefix": f"batchlab{urlsplit(REDIS_URL).path}",
        },
    }

CELERY_BROKER_URL = REDIS_URL or "memory://"
# After one retry Celery starts afresh, so it tries every 2 s and never backs off to 30 s.
CELERY_BROKER_CONNECTION_MAX_RETRIES = 1
# Senders repeat what is lost, so Redis need not track deliveries.
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "ack_emulation": False,
    "health_check_interval": 5,
    "max_retries": 0,
    "priority_steps": [0],
    "socket_connect_timeout": 1,
}
CELERY_TASK_SERIALIZER = "msgpack"
CELERY_ACCEPT_CONTENT = ["msgpack"]
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# Without it Celery closes the database connection around every task.
CELERY_DB_REUSE_MAX = 10**9
BACKGROUND_INLINE = False

RETENTION_DAYS = whole_number("BATCHLAB_RETENTION_DAYS", 0)
LAB_STORAGE = (whole_number("BATCHLAB_LAB_STORAGE_MB", 200) or 1) * 1_000_000
LAB_QUEUES = whole_number("BATCHLAB_QUEUES", 12) or 1
LABS_PER_WORKER = whole_number("BATCHLAB_LABS_PER_WORKER", 1200) or 1
PROGRAM_PROCESSES = whole_number("BATCHLAB_PROGRAM_PROCESSES", 4) or 1
PROGRAM_SECONDS = whole_number("BATCHLAB_PROGRAM_SECONDS", 60) or 1
PROGRAM_MINUTES = whole_number("BATCHLAB_PROGRAM_MINUTES", 10) or 1
# The embedded default proves variants in the process that answers students, so it keeps fewer.
VARIANT_POOL = whole_number("BATCHLAB_VARIANT_POOL", 1 if DEMO else 40)

EMAIL_HOST = os.environ.get("SMTP_HOST", "")
EMAIL_PORT = whole_number("SMTP_PORT", 587)
EMAIL_HOST_USER = os.environ.get("SMTP_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("SMTP_PASSWORD", "")
EMAIL_USE_SSL = EMAIL_PORT == 465
EMAIL_USE_TLS = not EMAIL_USE_SSL and EMAIL_HOST not in ("localhost", "127.0.0.1")
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = os.environ.get("SMTP_FROM") or f"batchlab@{ALLOWED_HOSTS[0]}"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English")]
LOCALE_PATHS = [BASE_DIR / "locale"]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]
# Files are served from the installed package, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True
# Vite names these by their content. The entry points keep their names, so browsers must ask.
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/static/app/assets/"
WHITENOISE_MAX_AGE = 0

logging.captureWarnings(True)
_log_level = one_of("BATCHLAB_LOG_LEVEL", "debug", "info", "warning", "error", "critical")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "classroom.lib.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "loggers": {"django": {"handlers": []}},
    "root": {"handlers": ["stderr"], "level": _log_level.upper() or "WARNING"},
}
