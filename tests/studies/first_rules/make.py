"""Write the two files beside this one with an installation of b208d86.

python -m tests.studies.first_rules.make PATH/TO/ITS/dialboard
"""

import json
import lzma
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.studies.files import file
from tests.studies.first_rules import BACKUP, FILES, LOADED_AS_RESULTS, REGISTERED, SCORES


def main(program, home):
    environment = {"PATH": os.environ["PATH"], "DIALBOARD_HOME": home}

    def dialboard(*arguments, body=b""):
        return subprocess.check_output([program, *arguments], input=body, env=environment, cwd=home)

    for name, cases in REGISTERED.items():
        dialboard("study", "register", "-", "--baseline", "codex", "--candidate", "scout", body=file(*cases, name=name))
    scores = {}
    for name, body in FILES.items():
        options = []
        if name in LOADED_AS_RESULTS:
            options = ["--registration", str(list(REGISTERED).index(name) + 1)]
        dialboard("study", "add", "-", *options, body=body)
        scores[name] = json.loads(dialboard("study", "score", "-", "--format", "json", body=body))
        del scores[name]["claim"]
    backup = Path(home, "backup.sqlite3")
    dialboard("backup", str(backup))
    BACKUP.write_bytes(lzma.compress(backup.read_bytes()))
    SCORES.write_bytes(lzma.compress(json.dumps(scores).encode()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], folder)
