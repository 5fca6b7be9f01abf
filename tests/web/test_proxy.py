"""Behind a proxy that ends TLS, and passes each request on as plain HTTP under the public name."""

import socket

import httpx

from tests.processes import dialboard, serving
from tests.web.forms import submit

PUBLIC = "https://dials.example"


def proxied(port):
    class Proxy(httpx.HTTPTransport):
        def handle_request(self, request):
            inner = request.url.copy_with(scheme="http", host="127.0.0.1", port=port)
            return super().handle_request(
                httpx.Request(request.method, inner, headers=request.headers, content=request.read())
            )

    return httpx.Client(base_url=PUBLIC, transport=Proxy(), headers={"Origin": PUBLIC}, timeout=60)


def test_the_deployment_check_is_clean(tmp_path):
    result = dialboard(tmp_path, "check", "--deploy", "--fail-level", "WARNING", DIALBOARD_URL=PUBLIC)
    assert (result.returncode, result.stderr) == (0, "")
    assert "no issues (0 silenced)" in result.stdout


def test_joining_signing_in_and_a_form(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(tmp_path, "--port", str(port), DIALBOARD_URL=PUBLIC) as server, proxied(port) as client:
        password = "a long password"
        assert server.link.startswith(PUBLIC)
        submit(client, server.link, {"username": "ada", "password1": password, "password2": password})
        client.cookies.clear()

        signed_in = submit(client, "/sign-in/?next=/team/", {"username": "ada", "password": password})
        assert signed_in.headers["Location"] == "/team/"
        assert {cookie.name: cookie.secure for cookie in client.cookies.jar} == {"csrftoken": True, "dialboard": True}
        assert signed_in.headers["Strict-Transport-Security"].startswith("max-age=31536000; includeSubDomains")

        person = {"username": "sam", "role": "viewer"}
        elsewhere = {"Origin": "https://other.example"}
        assert submit(client, "/team/", person, "/team/people/", headers=elsewhere).status_code == 403
        assert f"{PUBLIC}/join/" in submit(client, "/team/", person, "/team/people/").text
        assert httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).status_code == 200
