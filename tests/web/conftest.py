import os
import shutil
import threading
from contextlib import ExitStack

import httpx
import pytest

import corrigo
from corrigo.demo import contacts
from corrigo.web.server import serving

CLAIMS = """source,item,value,text
atlas,capital of Australia,Canberra,Parliament has sat in Canberra since 1927.
almanac,capital of Australia,Canberra,
blog,capital of Australia,Sydney,I think it might be <b>Sydney</b>
forum,capital of Australia,Sydney,
atlas,longest river,Nile,
blog,longest river,Amazon,
almanac,highest peak,Everest,
forum,highest peak,K2,
atlas,largest lake,Caspian,
forum,largest lake,Superior,
"""
TRAINING = [
    "Ada/B-PER Moss/I-PER lives/O in/O Lima/B-LOC ./O",
    "Omar/B-PER left/O New/B-LOC York/I-LOC today/O ./O",
    "They/O met/O Mei/B-PER Chen/I-PER in/O Oslo/B-LOC ./O",
]
TEXT = ["Paris Quinn flew to San Remo .", "Jordan met Victoria near Lake Eden .", "Nobody saw Florence again ."]


def make_entities(folder):
    return corrigo.resolve(contacts()[0], project=folder / "people.corrigo")


def make_claims(folder):
    (folder / "claims.csv").write_text(CLAIMS)
    return corrigo.judge(folder / "claims.csv", project=folder / "claims.corrigo")


def make_tags(folder):
    for name, sentences in {"train": TRAINING, "text": TEXT}.items():
        lines = "\n\n".join(sentence.replace(" ", "\n").replace("/", " ") for sentence in sentences)
        (folder / f"{name}.conll").write_text(lines + "\n")
    return corrigo.tag(folder / "text.conll", train=folder / "train.conll", project=folder / "tags.corrigo")


def make_graph(folder):
    (folder / "chain.uai").write_text("MARKOV 3 2 2 2 2 2 0 1 2 1 2 4 3 1 1 2 4 3 1 1 2")
    return corrigo.infer(folder / "chain.uai", project=folder / "graph.corrigo")


MAKERS = {"entities": make_entities, "claims": make_claims, "tags": make_tags, "graph": make_graph}


class App:
    """A real server in a thread, with a client for its owner."""

    def __init__(self, served, stack):
        self.served, self._stack = served, stack
        thread = threading.Thread(target=served.run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, served.server, "should_exit", True)
        self.owner = self.client(served.token)

    @property
    def project(self):
        return self.served.workspace.project

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Without TLS there is nothing to verify, and loading the certificates is slow.
        options = {"base_url": self.served.url, "timeout": 120, "trust_env": False, "verify": False}
        return self._stack.enter_context(httpx.Client(headers=headers, **options))

    def invite(self, name, role="reviewer"):
        return self.owner.post("/api/invitations", json={"name": name, "role": role}).raise_for_status().json()

    def guest(self, name, role="reviewer"):
        return self.client(self.invite(name, role)["token"])


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    """Gives the path of a project of some kind, which is made once."""
    made = {}

    def original(kind):
        if kind not in made:
            with MAKERS[kind](tmp_path_factory.mktemp(kind)) as project:
                made[kind] = project.path
        return made[kind]

    return original


@pytest.fixture
def serve(originals, tmp_path):
    """Serves a new copy of a project of some kind, or with None a project that does not exist yet."""
    with ExitStack() as stack:

        def serve(kind="entities", rate=1e6, **options):
            path = tmp_path / f"{kind or 'new'}.corrigo"
            if kind and not path.exists():
                shutil.copy(originals(kind), path)
            return App(stack.enter_context(serving(path, rate=rate, **options)), stack)

        yield serve


@pytest.fixture
def app(serve):
    return serve()


@pytest.fixture(scope="session")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        missing = pytest.fail if os.environ.get("CORRIGO_REQUIRE_SERVICES") else pytest.skip
        missing("Needs Chromium: put the program chromium on PATH.")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)  # the first use of a kernel compiles it
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    """Opens a link in a browser of its own. A script's error, a breach of policy or a call outside fails the test."""
    contexts, faults = [], []

    def visit(link, **options):
        contexts.append(browser.new_context(**options))
        page, home = contexts[-1].new_page(), link.partition("#")[0]
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: home[:-1] in request.url or faults.append(request.url))
        page.goto(link)
        page.locator("h1").wait_for(state="attached")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
