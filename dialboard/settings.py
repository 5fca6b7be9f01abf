"""Everything that the operator sets comes from the environment. See docs/settings.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from .home import data_folder, secret_key

django_stubs_ext.monkeypatch()


def _flag(name: str) -> bool:
    return os.environ.get(name, "").strip().lower() in ("1", "true", "yes", "on")


DEMO = _flag("DIALBOARD_DEMO")
HOME = data_folder(DEMO)
PUBLIC_READ = DEMO or _flag("DIALBOARD_PUBLIC_READ")
PUBLIC_URL = urlsplit(os.environ.get("DIALBOARD_URL", "").strip())

DEBUG = False
SECRET_KEY = secret_key(HOME)
LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = [*LOOPBACK, *filter(None, [PUBLIC_URL.hostname])]
CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"] if PUBLIC_URL.netloc else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.scheme == "https"
# Cookies ignore ports, so the demo's must not sign anyone out of the real dashboard on the same host.
SESSION_COOKIE_NAME = "dialboard_demo" if DEMO else "dialboard"
CSRF_FAILURE_VIEW = "dialboard.site.errors.stale_form"
# Room for a 1 MB document in a form, so that the form can refuse a larger one in its own words.
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 1024 * 1024

INSTALLED_APPS = [
    "dialboard",
    "dialboard.reports",
    "dialboard.intake",
    "dialboard.studies",
    "dialboard.profiles",
    "dialboard.tallies",
    "dialboard.team",
    "postmortems",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework_api_key",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "dialboard.urls"

_PACKAGE = Path(__file__).parent
FORM_RENDERER = "dialboard.site.rendering.Forms"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Beside the package in a checkout. The wheel puts them inside it, where APP_DIRS finds them.
        "DIRS": [] if (_PACKAGE / "templates").exists() else [_PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "django.templatetags.tz",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "dialboard.site.rendering.chrome",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HOME / "dialboard.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A transaction that reads and then writes fails at once, whatever the timeout, unless it starts so.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=FAST",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

AUTH_USER_MODEL = "team.Person"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"

REST_FRAMEWORK = {
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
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

CELERY_BROKER_URL = "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.1}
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

LOGGING = {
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
