"""Email, by SMTP."""

import os
import smtplib
import ssl
from email.utils import parseaddr
from urllib.parse import urlsplit

import dj_email_url
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from postmortems.sources import web
from postmortems.sources.base import LastingError, PassingError, SourceError

from .message import AddressError, Message

VARIABLE = "DIALBOARD_EMAIL_URL"
SENDER = "DIALBOARD_EMAIL_FROM"
_CLOSING, _SIGN_IN_FIRST = 421, 530


def _server() -> EmailBackend:
    url = os.environ.get(VARIABLE, "").strip()
    try:
        parts = urlsplit(url)
        # The parser takes no host for localhost, and the start of a password with a bare / for a port.
        whole = parts.hostname and url.count("@") == parts.netloc.count("@")
        found = dj_email_url.parse(url) if whole and parts.scheme in ("smtp", "submission") else {}
    except ValueError:
        found = {}
    if not found:
        raise LastingError(
            f"{VARIABLE} is not a mail server's address.",
            "Write it as submission://user:password@host, with / ? # and @ in the password percent-encoded.",
        )
    return EmailBackend(
        host=found["EMAIL_HOST"],
        port=found["EMAIL_PORT"],
        username=found["EMAIL_HOST_USER"],
        password=found["EMAIL_HOST_PASSWORD"],
        use_tls=found["EMAIL_USE_TLS"],
        use_ssl=found["EMAIL_USE_SSL"],
        timeout=web.TIMEOUT_SECONDS,
    )


def send(message: Message, to: str, id_: str) -> None:
    """A second try has the same Message-ID, by which a mail server can drop a copy."""
    sender = os.environ.get(SENDER, "").strip()
    if not (domain := parseaddr(sender)[1].partition("@")[2]):
        raise LastingError("There is no address to send from.", f"Set {SENDER}.")
    headers = {"Message-ID": f"<{id_}@{domain}>", "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(message.subject, message.text, sender, [to], connection=_server(), headers=headers).send()
    except (OSError, ValueError) as error:
        raise _explained(error) from None


def _explained(error: OSError | ValueError) -> SourceError:
    """A server's own words can echo the sign-in, so only its code is kept."""
    match error:
        case smtplib.SMTPRecipientsRefused():
            code = min(code for code, _ in error.recipients.values())
            if code not in (_CLOSING, _SIGN_IN_FIRST):
                cure = "Check its spelling." if code >= 500 else "It may take it later."
                return AddressError(f"The mail server refused the address (code {code}).", cure, code >= 500)
            what, cure = "the message", f"Check the user and password in {VARIABLE}."
        case smtplib.SMTPAuthenticationError():
            code, what, cure = error.smtp_code, "the sign-in", f"Check the user and password in {VARIABLE}."
        case smtplib.SMTPResponseException():
            code, what, cure = error.smtp_code, "the message", f"Check {SENDER}, and whether it needs a sign-in."
        case ssl.SSLCertVerificationError():
            cure = "Check its name. If it has a private authority, name that one's file in SSL_CERT_FILE."
            return LastingError("The mail server's certificate is not trusted.", cure)
        case smtplib.SMTPNotSupportedError() | ssl.SSLError():
            return LastingError("The mail server lacks the TLS or sign-in that was asked for.", f"Check {VARIABLE}.")
        case ValueError():
            return LastingError(
                "An address or the sign-in can't be written in mail.", f"Check {SENDER} and {VARIABLE}."
            )
        case _:
            return PassingError("The mail server could not be reached, or did not answer.", f"Check {VARIABLE}.")
    cause = f"The mail server refused {what} (code {code})."
    return LastingError(cause, cure) if code >= 500 else PassingError(cause, "It may take it later.")
