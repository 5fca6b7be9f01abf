"""What the environment says about reaching an outside service: which certificates to trust, and which proxy to use."""

import os
import ssl
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.request import getproxies, proxy_bypass

import certifi
import httpx

from .base import LastingError

PRIVATE_AUTHORITY_CURE = (
    "If it has a private authority, name that one's file in SSL_CERT_FILE, for Dialboard only. "
    "Dialboard goes on trusting the public authorities too."
)
PROXY_VARIABLES = "HTTPS_PROXY, HTTP_PROXY or ALL_PROXY"


def tls_context(protocol: Literal["http", "smtp"]) -> ssl.SSLContext:
    """Return a context that trusts the public authorities, the system's, and those that `SSL_CERT_FILE` names.

    Left to themselves, OpenSSL and httpx would trust that file instead of the others. Each protocol has its own
    context, because httpx makes the one that it is given announce HTTP, and a mail server such as Exim refuses that.
    """
    return _tls_context(protocol, os.environ.get("SSL_CERT_FILE", ""), os.environ.get("SSL_CERT_DIR", ""))


@cache
def _tls_context(protocol: str, private_file: str, private_folder: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(cafile=certifi.where())
    system = ssl.get_default_verify_paths()
    if Path(system.openssl_cafile).is_file():
        context.load_verify_locations(cafile=system.openssl_cafile)
    if private_folder:
        context.load_verify_locations(capath=system.openssl_capath)
    if private_file:
        try:
            context.load_verify_locations(cafile=private_file)
        except OSError:
            cure = "Name a file of PEM certificates, or unset it, and start Dialboard again."
            raise LastingError("SSL_CERT_FILE names no certificates that can be read.", cure) from None
    return context


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """Return the proxy that the environment names for this address, if any.

    httpx would set up every proxy that is named, and fail on one that this request doesn't even use.
    """
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or proxy_bypass(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    if "://" not in address:
        address = f"http://{address}"
    with suppress(ValueError, httpx.InvalidURL):
        proxy = httpx.Proxy(address)
        if proxy.url.host:
            return proxy
    # The address is not quoted, since it can hold a password.
    cause = f"The proxy in {PROXY_VARIABLES} is not one that Dialboard can use."
    cure = "Give an address that starts with http://, https:// or socks5://, or list the service in NO_PROXY."
    raise LastingError(cause, cure)
