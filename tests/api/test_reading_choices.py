"""Setting a file's encoding and header row, over REST and on its page."""

import gzip

from datasets.models import Dataset

LIST = "name;city\nfoo;bar\nMuñoz;Logroño\nIbáñez;Coruña\nIbáñez;Coruña\n".encode("cp1252")


def test_they_can_be_set_with_the_upload_and_changed_one_at_a_time(api):
    dataset = api.upload(gzip.compress(LIST), "list.csv.gz", encoding="cp1250", header_row=2)
    address = f"datasets/{dataset['id']}"
    assert api("GET", f"{address}/rows")["items"][0] == {"foo": "Muńoz", "bar": "Logrońo"}
    api("PATCH", address, {"encoding": ""})
    assert api("GET", f"{address}/rows")["items"][0] == {"foo": "Muñoz", "bar": "Logroño"}
    assert "not an encoding" in api("PATCH", address, {"encoding": "rot13"}, expect=422)
    assert api("GET", address)["status"] == "ready"


def test_the_log_names_a_guessed_encoding(api):
    job = api("POST", "jobs", {"dataset_a": api.upload(LIST)["id"], "spec": {"method": "tolerance"}})
    api("POST", f"jobs/{job['id']}/run?wait=60")
    log = api("GET", f"jobs/{job['id']}/files/output.log").decode()
    assert "guessed to be Windows-1252, which gives 'Muñoz'" in log


def test_a_wrong_encoding_can_be_put_right_on_the_page(api, client, user, work):
    client.force_login(user)
    address = f"/datasets/{api.upload(LIST)['id']}/"
    assert "guessed to be Windows-1252" in client.get(address).text
    for encoding, status in (("UTF-8", "failed"), ("Windows-1252", "ready")):
        client.post(f"{address}read-again/", {"encoding": encoding, "header_row": ""})
        work()
        assert Dataset.objects.get().status == status
        assert f'value="{encoding}" selected' in client.get(address).text
