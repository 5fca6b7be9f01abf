"""How Dialboard's Celery reaches its broker, and keeps apart from other programs that use Celery."""

import os
from urllib.parse import parse_qsl, urlencode, urlsplit

import certifi

QUEUE = "dialboard"
KEY_PREFIX = "dialboard:"
_NO_CERTIFICATE_CHECK = ("none", "CERT_NONE")


def drop_inherited_settings() -> None:
    """Removes Celery's variables from this process's environment. Call it before the Celery app is made.

    Celery prefers a variable such as CELERY_BROKER_URL to any setting, and one that is there is another program's.
    """
    for name in list(os.environ):
        if name.startswith("CELERY_"):
            del os.environ[name]


def address(redis_url: str) -> str:
    """Returns the broker's address: the operator's Redis, or this process's memory if there is none."""
    if not redis_url:
        return "memory://localhost"
    if redis_url.lower().startswith("rediss://"):
        return _with_certificate_checks(redis_url)
    return redis_url


def _with_certificate_checks(redis_url: str) -> str:
    """Returns the address with the options that check the server's certificate and name, which kombu doesn't do.

    They go in the address, since one `ssl_` option there makes kombu drop the whole `broker_use_ssl` setting.
    """
    parts = urlsplit(redis_url)
    options = dict(parse_qsl(parts.query))
    # To kombu, any value that it doesn't know also means no check.
    if options.get("ssl_cert_reqs") in _NO_CERTIFICATE_CHECK:
        return redis_url
    options["ssl_cert_reqs"] = "required"
    options.setdefault("ssl_check_hostname", "true")
    # redis-py adds this file to the system's authorities, so the public ones stay when SSL_CERT_FILE is set.
    options.setdefault("ssl_ca_certs", certifi.where())
    return parts._replace(query=urlencode(options)).geturl()


def transport_options(redis_url: str) -> dict[str, str | float]:
    """Returns kombu's options for the broker that `address` gives."""
    if not redis_url:
        return {"polling_interval": 0.1}
    return {
        # A queue of our own is not enough: the tasks that workers hold are kept under one key for all queues.
        "global_keyprefix": KEY_PREFIX,
        # A request must not wait for Redis: the next tick finds its work. A worker waits for as long as it takes.
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
    }
