from linkwright import pipeline
from linkwright.sources.fingerprints import fingerprints
from linkwright.spec import Spec
from tests.engine.scored import table


def test_fingerprints_are_the_ones_that_exported_decisions_hold():
    spec = Spec(id_a="id")
    keys = fingerprints(pipeline.load(spec, table("id,name,town\n1,Zoë,Ely\n2,Ely,Zoë")), spec)
    assert [f"{key:016x}" for key in keys] == ["0548ba37756b9a70", "9a86b7678c0f4bc6"]
