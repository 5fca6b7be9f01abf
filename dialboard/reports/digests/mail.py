"""Email, by SMTP."""

import os
import re
import smtplib
import ssl
from email.utils import parseaddr
from urllib.parse import urlsplit

import dj_email_url
from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from postmortems.sources import network, web
from postmortems.sources.base import LastingError, PassingError, SourceError

from .message import AddressError, Message

VARIABLE = "DIALBOARD_EMAIL_URL"
SENDER = "DIALBOARD_EMAIL_FROM"

_CHECK_SIGN_IN = f"Check the user and password in {VARIABLE}."
_CHECK_RELAY = f"Check that it relays for this machine, for the user in {VARIABLE} and for {SENDER}."

# A reply has a code of three digits (RFC 5321), and its text may start with a status such as 5.1.1 (RFC 3463).
_STATUS = re.compile(rb"[245]\.(\d{1,3}\.\d{1,3})\b")
_FIRST_PERMANENT_CODE = 500
_SIGN_IN_CODES = {530, 534, 535, 538}
# Servers give these both for a bad mailbox and for their own policy, as in "550 relay not permitted".
_AMBIGUOUS_CODES = {450, 451, 452, 501, 550, 551, 552, 553}
_AMBIGUOUS_STATUSES = {None, "0.0", "1.0", "2.0"}
_MAILBOX_STATUSES = {
    "1.1",  # no such mailbox
    "1.2",  # no such domain
    "1.3",  # bad syntax
    "1.4",  # more than one mailbox matches
    "1.6",  # moved
    "1.10",  # the domain takes no mail
    "2.1",  # disabled
    "2.2",  # full
}


def send(message: Message, to: str, message_id: str) -> None:
    """Sends one email, or raises SourceError. A second try has the same Message-ID, so a server can drop the copy."""
    sender = os.environ.get(SENDER, "").strip()
    _, sender_address = parseaddr(sender)
    _, _, domain = sender_address.partition("@")
    if not domain:
        raise LastingError("There is no address to send from.", f"Set {SENDER}.")
    headers = {"Message-ID": f"<{message_id}@{domain}>", "Auto-Submitted": "auto-generated"}
    try:
        email = EmailMessage(message.subject, message.text, sender, [to], connection=_backend(), headers=headers)
        email.send()
    except (OSError, ValueError) as error:
        raise _explain(error) from None


def _backend() -> EmailBackend:
    """Returns a connection, not yet open, to the mail server that the environment names."""
    url = os.environ.get(VARIABLE, "").strip()
    if not _is_server_address(url):
        raise LastingError(
            f"{VARIABLE} is not a mail server's address.",
            "Write it as submission://user:password@host, with / ? # and @ in the password percent-encoded.",
        )
    server = dj_email_url.parse(url)
    backend = EmailBackend(
        host=server["EMAIL_HOST"],
        port=server["EMAIL_PORT"],
        username=server["EMAIL_HOST_USER"],
        password=server["EMAIL_HOST_PASSWORD"],
        use_tls=server["EMAIL_USE_TLS"],
        use_ssl=server["EMAIL_USE_SSL"],
        timeout=web.TIMEOUT_SECONDS,
    )
    if backend.use_tls or backend.use_ssl:
        backend.ssl_context = network.tls_context("smtp")  # type: ignore[attr-defined]
    return backend


def _is_server_address(url: str) -> bool:
    """Returns whether the address is whole. The parser would take one with no host for localhost."""
    try:
        parts = urlsplit(url)
        dj_email_url.parse(url)
    except ValueError:
        return False
    # After a bare / in the password, the user would be taken for the host and the password's start for its port.
    if url.count("@") != parts.netloc.count("@"):
        return False
    return parts.scheme in ("smtp", "submission") and bool(parts.hostname)


def _explain(error: OSError | ValueError) -> SourceError:
    """Returns the failure in words for the lead. Only the server's code is kept: its words can echo the sign-in."""
    match error:
        case smtplib.SMTPRecipientsRefused():
            [(code, text)] = error.recipients.values()
            return _explain_refused_recipient(code, text)
        case smtplib.SMTPAuthenticationError():
            return _channel_refusal("the sign-in", error.smtp_code, _CHECK_SIGN_IN)
        case smtplib.SMTPResponseException():
            return _channel_refusal("the message", error.smtp_code, f"Check {SENDER}, and whether it needs a sign-in.")
        case ssl.SSLCertVerificationError():
            cure = f"Check its name. {network.PRIVATE_AUTHORITY_CURE}"
            return LastingError("The mail server's certificate is not trusted.", cure)
        case smtplib.SMTPNotSupportedError() | ssl.SSLError():
            return LastingError("The mail server lacks the TLS or sign-in that was asked for.", f"Check {VARIABLE}.")
        case ValueError():
            cure = f"Check {SENDER} and {VARIABLE}."
            return LastingError("An address or the sign-in can't be written in mail.", cure)
        case _:
            return PassingError("The mail server could not be reached, or did not answer.", f"Check {VARIABLE}.")


def _explain_refused_recipient(code: int, text: bytes) -> SourceError:
    """Returns whose fault a refusal of RCPT TO is: the address's or the channel's.

    Servers wait for RCPT TO to refuse the sender, the machine or the relaying too. So a copy is given up only when
    the status says that the mailbox itself is bad.
    """
    match = _STATUS.match(text)
    status = match[1].decode() if match else None
    is_ambiguous = code in _AMBIGUOUS_CODES and status in _AMBIGUOUS_STATUSES
    if code in _SIGN_IN_CODES:
        return _channel_refusal("the message", code, _CHECK_SIGN_IN)
    if status not in _MAILBOX_STATUSES and not is_ambiguous:
        return _channel_refusal("to pass the message on", code, _CHECK_RELAY)
    cause = f"The mail server refused the address (code {code})."
    if code < _FIRST_PERMANENT_CODE:
        return AddressError(cause, "It may take it later.", is_permanent=False)
    if is_ambiguous:
        return AddressError(cause, "Check its spelling, and that the server relays for Dialboard.", is_permanent=False)
    return AddressError(cause, "Check its spelling.", is_permanent=True)


def _channel_refusal(what: str, code: int, cure: str) -> SourceError:
    cause = f"The mail server refused {what} (code {code})."
    if code < _FIRST_PERMANENT_CODE:
        return PassingError(cause, "It may take it later.")
    return LastingError(cause, cure)
