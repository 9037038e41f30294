import json

import pandas as pd
from click.testing import CliRunner

from linkwright.cli import main
from tests.engine.lists.conftest import ANN, crm


def run(*arguments, code=0):
    done = CliRunner().invoke(main, ["list", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def test_a_list_is_loaded_matched_exported_and_erased(tmp_path):
    folder, file, out = tmp_path / "list", tmp_path / "crm.csv", tmp_path / "out"
    crm().to_csv(file, index=False)
    assert "no list" in run("export", folder, "--out", out, code=2)
    assert "600 added" in run("load", folder, "crm", file, "--id", "id")
    ann = run("put", folder, "web", "1", *(f"{name}={value}" for name, value in ANN.items())).strip()
    assert json.loads(run("find", folder, "surname=Quistorp"))[0]["entity_id"] == ann
    assert json.loads(run("changes", folder, "--since", 600))["entity_id"] == ann

    crm()[:100].to_csv(file, index=False)
    assert "500 deleted" in run("load", folder, "crm", file, "--preview")
    assert "--confirm" in run("load", folder, "crm", file, code=2)
    run("load", folder, "crm", file, "--confirm")
    assert "Records: 601." in run("undo", folder)
    assert "1 of web" in run("erase", folder, "web", "1")

    run("match", folder, file, "--id", "id", "--out", out)
    run("export", folder, "--out", out)
    matches, entities, merged, retired = (
        pd.read_csv(out / f"{name}.csv") for name in ("matches", "entities", "merged", "retired")
    )
    assert list(matches) == ["id", "entity_id", "probability", "decision", "tied_with"]
    assert list(entities) == ["source", "id", "entity_id"]
    assert set(entities.source) == {"crm"}
    assert matches.entity_id.tolist() == entities.entity_id[:100].tolist()
    assert sorted(merged.entity_id) == sorted(set(entities.entity_id))
    assert retired.set_index("entity_id").reason[ann] == "erased"
    assert "overwrite" in run("match", folder, file.rename(out / "matches.csv"), "--out", out, code=2)
