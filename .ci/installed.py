"""Uses an installed Corrigo as a newcomer would. Run it in an empty folder, with that installation's Python."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

CORRIGO = Path(sys.executable).with_name("corrigo")
STATIC = Path(__file__).parents[1] / "src/corrigo/web/static"


def corrigo(*words, exit_code=0):
    done = subprocess.run([CORRIGO, *words], capture_output=True, text=True)
    assert done.returncode == exit_code, done.stderr
    return done.stdout + done.stderr


corrigo("demo", "--save", "people.csv")
corrigo("resolve", "people.csv", "--project", "people.corrigo")
corrigo("check", "people.corrigo")
corrigo("export", "people.corrigo", "entities.csv")
assert len(Path("entities.csv").read_bytes().splitlines()) == len(Path("people.csv").read_bytes().splitlines())
assert "[postgresql]" in corrigo("status", "postgresql:///none", exit_code=2), "An extra was installed unasked."

with subprocess.Popen([CORRIGO, "serve", "people.corrigo", "--port", "0", "--json"], stdout=subprocess.PIPE) as server:
    try:
        served, opener = json.loads(server.stdout.readline()), build_opener(ProxyHandler({}))

        def fetch(path):
            request = Request(f"{served['url']}/{path}", headers={"Authorization": f"Bearer {served['token']}"})
            with opener.open(request, timeout=120) as response:
                return response.read()

        assert fetch("") == (STATIC / "index.html").read_bytes()
        for file in filter(Path.is_file, STATIC.rglob("*")):
            assert fetch(f"static/{file.relative_to(STATIC).as_posix()}") == file.read_bytes(), file
        assert b"owner" in fetch("api/me")
    finally:
        server.terminate()
print("The installed wheel resolves, checks, exports and serves.")
