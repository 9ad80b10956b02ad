import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

EXAMPLES = 10  # for each route
# The routes whose code differs by kind of project.
BY_KIND = ("/api/search", "/api/sources", "/api/context", "/api/explain", "/api/questions", "/api/edits/mark")


@pytest.mark.parametrize("kind", ["entities", "claims", "tags", "graph"])
def test_generated_requests_meet_no_server_error_and_replies_fit_the_description(serve, kind):
    app = serve(kind)
    viewer = app.invite("viewer", "viewer")["token"]
    schema = schemathesis.openapi.from_dict(app.owner.get("/api/openapi.json").json())
    operations = [result.ok() for result in schema.get_all_operations()]

    def check(operation):
        fixed = {"path_parameters": {"token": viewer}} if "{token}" in operation.path else {}
        cases = st.one_of(operation.as_strategy(generation_mode=mode, **fixed) for mode in GenerationMode)

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(cases)
        def send(case):
            headers = {"Authorization": f"Bearer {app.served.token}"}
            checks = [not_a_server_error, response_schema_conformance]
            case.call_and_validate(base_url=app.served.url, headers=headers, checks=checks, timeout=120)

        send()

    for operation in operations:
        if kind == "entities" or operation.path in BY_KIND:
            check(operation)
