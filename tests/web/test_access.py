import re
import socket

import pytest

from corrigo import CorrigoError
from corrigo.web.app import LARGEST_BODY
from corrigo.web.gate import BURST, Throttle
from corrigo.web.server import serving

# Written out, so that a new route or a changed role must be decided here too.
LEAST_ROLES = {
    "viewer": "me search sources entity record context explain status trend feedback",
    "reviewer": "next_question release_question question_about answer skip undo link separate split move correct mark",
    "owner": "disputes settle export invitations invite revoke reviewers trust undo_all "
    "uploads upload discard preview load",
}
ROLES = list(LEAST_ROLES)


def operations(app, prefix):
    for path, methods in app.owner.get("/api/openapi.json").json()["paths"].items():
        if path.startswith(prefix):
            yield from ((method, path, operation) for method, operation in methods.items())


def test_every_route_refuses_a_missing_token_and_a_role_that_is_too_low(app):
    least = {name: role for role, names in LEAST_ROLES.items() for name in names.split()}
    guests, strangers = {role: app.guest(role, role) for role in ROLES}, [app.client(), app.client("guess")]
    found = list(operations(app, "/api"))
    assert {operation["operationId"]: operation["security"][0]["HTTPBearer"][0] for *_, operation in found} == least
    for method, path, operation in found:
        path, needed = re.sub(r"{\w+}", "1", path), ROLES.index(least[operation["operationId"]])
        assert [client.request(method, path).status_code for client in strangers] == [401, 401], path
        statuses = [guests[role].request(method, path).status_code for role in ROLES]
        assert [status == 403 for status in statuses] == [rank < needed for rank in range(3)], path
        assert 401 not in statuses
    assert [client.get("/api/openapi.json").status_code for client in strangers] == [401, 401]


def test_every_route_of_the_reconciliation_service_takes_only_a_viewers_token(app):
    tokens = {"guess": 401, app.served.token: 403, app.invite("ana")["token"]: 403}
    found, client = list(operations(app, "/reconcile")), app.client()
    assert len(found) == 6
    for method, path, _ in found:
        assert {token: client.request(method, path.format(token=token)).status_code for token in tokens} == tokens


def test_a_token_is_stored_hashed_survives_a_restart_and_stops_when_revoked(serve):
    first = serve()
    token = first.invite("ana")["token"]
    assert token.encode() not in first.project.path.read_bytes()
    second = serve()
    assert second.client(token).get("/api/me").json()["name"] == "ana"
    assert second.client(first.served.token).get("/api/me").status_code == 401
    first.owner.delete("/api/invitations", params={"name": "ana"}).raise_for_status()
    assert second.client(token).get("/api/me").status_code == 401


def test_identity_comes_from_the_token_alone(app):
    edit = {"records": ["r1", "r2"], "user": None}
    entry = app.guest("ana").post("/api/edits/link?user=bo", json=edit).json()
    assert (entry["user"], entry["binding"]) == ("ana", False)
    entry = app.guest("cy", "owner").post("/api/edits/link", json=edit).json()
    assert (entry["user"], entry["binding"]) == (None, True)


def test_only_its_own_host_and_origin_are_accepted(serve):
    app = serve(url="https://Corrigo.example.org:443/team/")
    app.owner.base_url = f"http://127.0.0.1:{app.served.listener.getsockname()[1]}"

    def status(**headers):
        return app.owner.get("/api/me", headers=headers).status_code

    assert status() == status(Host="corrigo.example.org", Origin="https://corrigo.example.org") == 200
    assert status(Host="other.example.org") == status(Host="localhost:1") == 400
    assert status(Origin="http://corrigo.example.org") == status(Origin="null") == 403
    assert app.invite("ana")["link"].startswith("https://Corrigo.example.org:443/team/#token=")


def test_every_response_carries_the_policy_and_data_is_never_cached(app):
    responses = {path: app.client().get(path) for path in ("/", "/static/main.js", "/static/none", "/api/me")}
    assert [response.status_code for response in responses.values()] == [200, 200, 404, 401]
    for response in responses.values():
        assert response.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        assert "Access-Control-Allow-Origin" not in response.headers
    assert app.owner.get("/api/search").headers["Cache-Control"] == "no-store"


def test_a_large_body_is_refused(app):
    assert app.owner.post("/api/edits/link", json={"records": ["x" * LARGEST_BODY]}).status_code == 413


def test_a_flood_is_refused_and_others_are_not(serve):
    app = serve(rate=0.001)
    ana = app.guest("ana")
    statuses = [ana.get("/api/me").status_code for _ in range(BURST + 5)]
    assert set(statuses[:BURST]) == {200} and statuses[-1] == 429
    assert app.owner.get("/api/me").status_code == 200


def test_the_allowance_returns_at_the_steady_rate():
    now = [0.0]
    throttle = Throttle(4, lambda: now[0])
    assert sum(throttle.allows("ana") for _ in range(2 * BURST)) == BURST
    now[0] += 2
    assert sum(throttle.allows("ana") for _ in range(BURST)) == 8


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("new.corrigo", {"url": "corrigo.example.org"}, "--url takes an address"),
        ("new.corrigo", {"url": "https://corrigo.example.org:port"}, "--url takes an address"),
        ("absent/new.corrigo", {}, "does not exist"),
        ("table.csv", {}, "not a Corrigo project"),
    ],
)
def test_a_server_that_cannot_work_says_why(tmp_path, name, options, message):
    (tmp_path / "table.csv").write_text("name\nAda\n")
    with pytest.raises(CorrigoError, match=message), serving(tmp_path / name, **options):
        pass


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(CorrigoError, match="Choose another"):
        serving(tmp_path / "new.corrigo", port=taken.getsockname()[1]).__enter__()
