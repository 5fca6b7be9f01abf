import shutil
import subprocess

import pytest


def make_certificate(folder):
    """The files of a self-signed certificate for 127.0.0.1, and of its key."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not on PATH")
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=stand-in.test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key
