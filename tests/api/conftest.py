import pytest


@pytest.fixture
def job(api):
    """The address of a complete job that links p1 with p2 and p3 with p4 at 1, and p5 with p6 at 0.75."""
    spec = {"method": "tolerance", "id_a": "id", "level": 0.75}
    made = api("POST", "jobs", {"name": "People", "dataset_a": api.upload()["id"], "spec": spec})
    assert api("POST", f"jobs/{made['id']}/run?wait=60")["status"] == "complete"
    return f"jobs/{made['id']}"
