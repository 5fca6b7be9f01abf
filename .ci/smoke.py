"""Install Dialboard away from the checkout, from a wheel and from a git URL, and use each installation."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parent.parent


def use(folder: Path) -> int:
    """Serve the demo, and fetch the main pages with everything that they load. Returns how many addresses."""
    command = [folder / "venv/bin/dialboard", "serve", "--demo", "--port", "0"]
    environment = os.environ | {"DIALBOARD_HOME": tempfile.mkdtemp(dir=folder)}
    opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            started = "".join(server.stdout.readline() for _ in range(4))
            url, link = re.search(r"(http://\S+)(/join/\S+)", started).groups()
            report = opener.open(url + link).read().decode()
            assert "Cost of a finding" in report
            docs = opener.open(f"{url}/api/v1/docs/").read().decode()
            paths = {*re.findall(r'(?:src|href)="(/[^"?]*)"', report + docs), "/api/v1/schema/", "/healthz"}
            assert any(path.endswith(".css") for path in paths)
            [plotly] = [path for path in paths if path.startswith("/assets/plotly-")]
            headers = opener.open(Request(url + plotly, headers={"Accept-Encoding": "gzip"})).headers
            assert headers["Content-Encoding"] == "gzip"
            assert "immutable" in headers["Cache-Control"]
            for path in paths:
                assert opener.open(url + path).read(), path
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(60) == 0
    return len(paths)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, stdout=subprocess.DEVNULL)
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        pip = [folder / "venv/bin/pip", "--quiet", "--disable-pip-version-check"]
        for label, source in (("wheel", next(folder.glob("*.whl"))), ("git URL", f"git+{ROOT.as_uri()}")):
            subprocess.run([*pip, "install", "--constraint", ROOT / "constraints.txt", source], check=True)
            print(f"Installed from a {label}: {use(folder)} addresses answered.")
            subprocess.run([*pip, "uninstall", "--yes", "dialboard"], check=True)


if __name__ == "__main__":
    main()
