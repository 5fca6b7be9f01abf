"""As much of `gh api` as the manual's step uses. Like the real one, it applies `--jq` to each page in turn."""

import argparse
import os
import subprocess
from pathlib import Path

import httpx

parser = argparse.ArgumentParser()
parser.add_argument("command", choices=["api"])
parser.add_argument("route")
parser.add_argument("--method", default="GET")
parser.add_argument("--paginate", action="store_true")
parser.add_argument("--silent", action="store_true")
parser.add_argument("--jq")
parser.add_argument("-F", dest="field")
arguments = parser.parse_args()

fields = None
if arguments.field:
    name, _, file = arguments.field.partition("=@")
    fields = {name: Path(file).read_text()}
url = f"{os.environ['GITHUB_API_URL']}/{arguments.route}"
while url:
    response = httpx.request(arguments.method, url, json=fields).raise_for_status()
    if arguments.jq:
        subprocess.run(["jq", "-r", arguments.jq], input=response.content, check=True)
    url = response.links.get("next", {}).get("url") if arguments.paginate else None
