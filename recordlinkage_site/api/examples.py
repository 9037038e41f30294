"""The bodies that /api/docs prefills.

Without them the page makes up a value for every field, and the API refuses most of those. Each example is
accepted as it stands, once the reader has put their own values in place of those in capitals.
"""

from typing import Any

_DATASET = "ID OF YOUR DATASET"
_ENTRY = {"kind": "synonym", "text": "SPLY", "means": "Supply"}
_SHARE = {"team": "NAME OF A TEAM", "role": "viewer"}
_ONE, _OTHER = ({"source": "NAME OF A SOURCE", "id": f"ID OF {each} RECORD"} for each in ("ONE", "ANOTHER"))
_RECORD = {"given_name": "Ann", "surname": "Meyer"}
_SQLITE = {"kind": "sqlite", "database": "PATH OF A FILE ON THE SERVER"}
_TABLE: dict[str, Any] = {"connection": "ID OF A CONNECTION", "table": "NAME OF A TABLE"}

# By method and by the path under /api.
BODIES: dict[tuple[str, str], dict[str, Any]] = {
    ("patch", "/datasets/{id}"): {"name": "Members"},
    ("post", "/datasets/people"): {"rows": 200},
    ("post", "/datasets/{id}/mutate"): {"groups": ["5:1:1"]},
    ("post", "/datasets/{id}/prepare"): {"steps": [{"action": "remove", "column": "NAME OF A COLUMN"}]},
    ("post", "/datasets/{id}/geocode"): {"reference": "ID OF YOUR REFERENCE DATASET"},
    ("post", "/datasets/{id}/encode"): {"secret": "YOUR SHARED SECRET", "id_column": "id"},
    ("post", "/datasets/{id}/shares"): _SHARE,
    ("post", "/jobs"): {"dataset_a": _DATASET},
    ("patch", "/jobs/{id}"): {"name": "Duplicates in January"},
    ("patch", "/jobs/{id}/result"): {"level": 0.9},
    ("put", "/jobs/{id}/suppression"): {"datasets": []},
    ("post", "/jobs/{id}/edits"): {"entity_id": "ID OF AN ENTITY", "values": {"NAME OF A COLUMN": "Leeds"}},
    ("post", "/jobs/{id}/update"): {"dataset": _DATASET},
    ("post", "/jobs/{id}/datasets"): {"table": "merged"},
    ("post", "/jobs/{id}/decisions"): {"a": 0, "b": 1, "verdict": "same"},
    ("post", "/jobs/{id}/review/answers"): {"a": [0], "b": [1], "verdict": "same"},
    ("post", "/jobs/{id}/review/patterns"): {"pattern": "ONE OF ITS PATTERNS", "verdict": "different"},
    ("post", "/jobs/{id}/vocabulary"): {"entries": [_ENTRY]},
    ("post", "/vocabularies"): {"name": "Suppliers", "entries": [_ENTRY]},
    ("patch", "/vocabularies/{id}"): {"name": "Vendors"},
    ("post", "/vocabularies/{id}/shares"): _SHARE,
    ("post", "/jobs/{id}/split"): {"rows": [0]},
    ("post", "/jobs/{id}/join"): {"a": 0, "b": 2},
    ("post", "/jobs/{id}/shares"): _SHARE,
    ("post", "/lists"): {"name": "Supporters"},
    ("patch", "/lists/{id}"): {"name": "Donors"},
    ("post", "/lists/{id}/sources/{source}/load"): {"dataset": _DATASET, "preview": True},
    ("put", "/lists/{id}/suppression"): {"datasets": []},
    ("post", "/lists/{id}/undo"): {},
    ("patch", "/lists/{id}/settings"): {"level": 0.9},
    ("post", "/lists/{id}/match"): _RECORD,
    ("post", "/lists/{id}/match-file"): {"dataset": _DATASET},
    ("put", "/lists/{id}/sources/{source}/records/{record}"): _RECORD,
    ("post", "/lists/{id}/decisions"): {"a": _ONE, "b": _OTHER, "verdict": "same"},
    ("post", "/lists/{id}/review/answers"): {"a": [_ONE], "b": [_OTHER], "verdict": "same"},
    ("post", "/lists/{id}/review/patterns"): {"pattern": "ONE OF ITS PATTERNS", "verdict": "different"},
    ("post", "/lists/{id}/split"): {"records": [_ONE]},
    ("post", "/lists/{id}/join"): {"a": "ONE ENTITY ID", "b": "ANOTHER ENTITY ID"},
    ("put", "/lists/{id}/cells"): {
        "entity_id": "ONE ENTITY ID",
        "column": "NAME OF A COLUMN",
        "value": "New",
    },
    ("post", "/lists/{id}/shares"): _SHARE,
    ("put", "/lists/{id}/sources/{source}/database"): _TABLE | {"nightly": True},
    ("patch", "/lists/{id}/sources/{source}/database"): {"nightly": False},
    ("put", "/lists/{id}/write-back"): _TABLE | {"table": "crosswalk"},
    ("post", "/connections"): {"name": "CRM", **_SQLITE},
    ("put", "/connections/{id}"): {"name": "Events", **_SQLITE},
    ("post", "/requests"): {"words": "Ann Meyer"},
    ("post", "/requests/{id}/export"): {"records": [0]},
    ("post", "/requests/{id}/erase"): {"records": [0]},
    ("put", "/retention"): {"upload_days": 3650, "job_days": 3650},
    ("post", "/methods/try"): {"metric": "edit", "a": "Meyer", "b": "Meier"},
    ("post", "/experiments"): {"datasets": [{"dataset_a": _DATASET}], "methods": ["auto", "tolerance"]},
    ("post", "/experiments/study"): {"people": 200},
}


def add_examples(paths: dict[str, Any]) -> None:
    """Put the examples into the `paths` of an OpenAPI description."""
    for (method, path), body in BODIES.items():
        paths[f"/api{path}"][method]["requestBody"]["content"]["application/json"]["example"] = body
    upload = paths["/api/datasets"]["post"]["requestBody"]["content"]["multipart/form-data"]
    for field in upload["schema"]["properties"].values():
        if "default" not in field and field.get("format") != "binary":
            field["example"] = ""  # Or an optional number is prefilled with its maximum.
