"""Everything that the operator sets comes from the environment. See docs/settings.md."""

import os
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from csp.constants import NONE, SELF, UNSAFE_INLINE

from . import broker
from .databases import database
from .home import data_folder, secret_key

django_stubs_ext.monkeypatch()


def _text(name: str) -> str:
    return os.environ.get(name, "").strip()


def _flag(name: str) -> bool:
    return _text(name).lower() in ("1", "true", "yes", "on")


DEMO = _flag("DIALBOARD_DEMO")
HOME = data_folder(DEMO)
PUBLIC_READ = DEMO or _flag("DIALBOARD_PUBLIC_READ")
PUBLIC_URL = urlsplit(_text("DIALBOARD_URL"))
# The demo empties its database each day, so it never takes the real one.
DATABASE_URL = "" if DEMO else _text("DATABASE_URL")
REDIS_URL = "" if DEMO else _text("REDIS_URL")

DEBUG = False
SECRET_KEY = _text("DIALBOARD_SECRET_KEY") or secret_key(HOME)
LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = list(LOOPBACK)
if PUBLIC_URL.hostname:
    ALLOWED_HOSTS.append(PUBLIC_URL.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"]
if PUBLIC_URL.scheme == "https":
    SESSION_COOKIE_SECURE = True
    CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        # Plotly writes its own styles, and draws to data: and blob: images.
        "style-src": [SELF, UNSAFE_INLINE],
        "img-src": [SELF, "data:", "blob:"],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}
# Cookies ignore ports, so the demo's must not sign anyone out of the real dashboard on the same host.
SESSION_COOKIE_NAME = "dialboard_demo" if DEMO else "dialboard"
CSRF_FAILURE_VIEW = "dialboard.web.errors.csrf_failed"
# Room for a 1 MB document in a form, so that the form can refuse a larger one in its own words.
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 1024 * 1024

INSTALLED_APPS = [
    "dialboard",
    "dialboard.reports",
    "dialboard.intake",
    "dialboard.studies",
    "dialboard.profiles",
    "dialboard.tallies",
    "dialboard.accounts",
    "dialboard.web",
    "postmortems",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "csp",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework_api_key",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
    "dialboard.web.submissions.ActOnce",
    "dialboard.web.errors.DatabaseTrouble",
]
ROOT_URLCONF = "dialboard.urls"

_PACKAGE = Path(__file__).parent
# The wheel puts the templates inside the package. In a checkout they are beside it.
TEMPLATE_FOLDER = _PACKAGE / "templates"
if not TEMPLATE_FOLDER.exists():
    TEMPLATE_FOLDER = _PACKAGE.parent / "templates"
FORM_RENDERER = "dialboard.web.rendering.Forms"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_FOLDER],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "dialboard.templatetags.form_guard",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "django.templatetags.tz",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "dialboard.web.rendering.chrome",
                "dialboard.accounts.context.accounts",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

DATABASES = {"default": database(DATABASE_URL, HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

# The code that makes runs and tallies from documents. When any of it changes, an upgrade derives them again.
DERIVING_CODE = ["postmortems", "dialboard.rules", "dialboard.figures", "dialboard.tallies", "dialboard.profiles"]

AUTH_USER_MODEL = "team.Person"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# Not by address alone: on one machine, or behind a proxy, everyone has the same one.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "dialboard.web.errors.locked_out"
AXES_ENABLE_ADMIN = False
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "home"

REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Dialboard API",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "POSTPROCESSING_HOOKS": [],
}

CELERY_BROKER_URL = broker.address(REDIS_URL)
CELERY_BROKER_TRANSPORT_OPTIONS = broker.transport_options(REDIS_URL)
CELERY_TASK_DEFAULT_QUEUE = broker.QUEUE
# No task of ours is cancelled by this. Without it, Celery logs a page of advice at each outage.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
# Beat keeps no file: what is due is in the database.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
# A sweep and the messages can each hang on an outside service, and reports must still get a turn.
CELERY_WORKER_POOL = "threads"
CELERY_WORKER_CONCURRENCY = 4
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# Each task asks the database what is due, so it is safe to run them at any time and any number of times.
TICKS = [
    "postmortems.tasks.continue_rebuild",
    "dialboard.intake.tasks.sweep_step",
    "dialboard.intake.tasks.refresh_pull_facts",
    "dialboard.reports.tasks.snapshot_weeks",
    "dialboard.reports.tasks.send_messages",
]
CELERY_BEAT_SCHEDULE = {task: {"task": task, "schedule": 15, "options": {"expires": 15}} for task in TICKS}

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "django.security": {"level": "CRITICAL"},
        # At INFO it logs whole addresses, and a webhook's is a secret.
        "httpx": {"level": "WARNING"},
        "waitress.queue": {"level": "ERROR"},
    },
}
if REDIS_URL:
    LOGGING["filters"] = {"outages": {"()": "dialboard.broker_outages.OutageFilter"}}
    LOGGING["handlers"]["stderr"]["filters"] = ["outages"]
