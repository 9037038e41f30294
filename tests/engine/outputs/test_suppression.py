import pytest

from linkwright import InputError
from tests.engine.outputs.jobs import job, whys
from tests.engine.scored import lines

SUPPORTERS = """id,first name,surname,maiden name,address,postcode,email,date of birth
1a,Elizabeth,Cole,Hart,12 Marsh Road,LS1 4AB,liz@example.org,1950-03-04
1b,Elizabeth,Shaw,,4 Elm Close,YO1 7HH,,
1c,E,Shaw,,4 Elm Close,YO1 7HH,,
2,Edward,Shaw,,4 Elm Close,YO1 7HH,liz@example.org,1948-07-08
3,Cyril,Dunn,,9 Hill Street,BA1 1AA,,1960-01-02
4,Diana,Marsh,,,,di@example.org,"""
POSTAL = "name,address,postcode\n"


@pytest.mark.full
@pytest.mark.parametrize(
    ("listed", "expected"),
    [
        (POSTAL + "Elizabeth Cole,12 Marsh Rd,ls14ab", "1"),
        (POSTAL + "Elizabeth Cole,4 Elm Close,YO1 7HH", "1"),
        (POSTAL + "Mrs Liz Hart,4 Elm Close,YO1 7HH", "1"),
        (POSTAL + '"SHAW, ELIZABEHT",4 Elm Close,', "1"),
        (POSTAL + "Elizabeth Brown,12 Marsh Road,LS1 4AB", "1"),
        (POSTAL + "Elizabeth Cole,21 Marsh Road,LS1 4AB", "1"),
        (POSTAL + "E Shaw,4 Elm Close,YO1 7HH", "1 2"),
        (POSTAL + "Edward & Elizabeth Shaw,4 Elm Close,YO1 7HH", "1 2"),
        (POSTAL + "Cyril Dunn,9 Hill Street,BA1 1AA\n,4 Elm Close,YO1 7HH", "1 2 3"),
        (POSTAL + "Diana Marsh,1 Any Street,N1 1AA", "4"),
        (POSTAL + "Emma Shaw,4 Elm Close,YO1 7HH", ""),
        (POSTAL + "Cyril Dunn,80 Other Road,M1 2BB", ""),
        (POSTAL + "DUNN Cyril,9 Hill St,BA1 1AA", "3"),
        (POSTAL + "C Dunn (deceased),9 Hill St,BA1 1AA", "3"),
        (POSTAL + "The late Mr C Dunn,9 Hill St,BA1 1AA", "3"),
        (POSTAL + "Executors of the late Cyril Dunn,9 Hill St,BA1 1AA", "3"),
        (POSTAL + "Mr Dunn - moved to Spain,9 Hill St,BA1 1AA", "3"),
        (POSTAL + "The Shaw Family,4 Elm Close,YO1 7HH", "1 2"),
        (POSTAL + "The Occupier,4 Elm Close,YO1 7HH", "1 2"),
        ("name\nCyril Dunn RIP\nDiana Marsh died 3/4/2020", "3 4"),
        ("forename,surname\nCyril,Dunn (dec'd)", "3"),
        ('address\n"Edward Shaw, 4 Elm Close, YO1 7HH"\nCyril Dunn 9 Hill Street BA1 1AA', "2 3"),
        ('address\n"Rose Cottage, 4 Elm Close, YO1 7HH"', "1 2"),
        ("forename,surname,address\nDunn,Cyril,9 Hill St", "3"),
        ("surname,postcode\nShaw,YO1 7HH", "1 2"),
        ("address,postcode\n4 Elm Close,YO1 7HH", "1 2"),
        ("email\nLIZ@example.org", "1 2"),
        ("name,email\nEdward Shaw,liz@example.org", "2"),
        ("forename,surname,dob\nCyril,Dunn,1960-01-02\nEdward,Shaw,1999-12-30", "3"),
        ("name\nCyril Dunn", "3"),
        ("id\n1b\n4", "1 4"),
        ("id,name,address\n3,Zoe Quill,5 Far Lane", ""),
    ],
)
def test_who_a_list_suppresses(listed, expected):
    assert " ".join(sorted(whys(job(SUPPORTERS, suppress=[listed]), "suppressed"))) == expected


@pytest.mark.parametrize(
    ("listed", "expected"),
    [("k-17", ["K-17"]), ("K 17", ["K-17"]), ("42", ["0042"]), ("42.0", ["0042"]), ("xY9", ["xY9"]),
     ("XY9", ["Xy9", "xY9"]), ("420", [])],
)  # fmt: skip
def test_an_id_is_found_however_it_was_retyped(listed, expected):
    rows = "id,name\nK-17,Ann Lee\n0042,Bob Day\nxY9,Cy Dunn\nXy9,Di Marsh"
    assert sorted(whys(job(rows, suppress=[f"id\n{listed}"]), "suppressed")) == expected


def test_the_suppressed_are_marked_in_the_merged_list_and_left_out_of_the_rest():
    dead = """name,address,postcode,reason
    Zoe Quill,5 Far Lane,N1 1AA,moved
    Elizabeth Cole,12 Marsh Road,LS1 4AB,died"""
    result = job(SUPPORTERS, suppress=["email\ndi@example.org", dead])
    first, second = lines(result, "suppressed")
    assert (first["why"], first["list_row"], first["list_reason"]) == ("Same name and address", 2, "died")
    assert (second["name"], second["list_email"]) == ("Diana Marsh", "di@example.org")
    assert [bool(row["suppressed"]) for row in lines(result, "merged")] == [True, False, False, True]
    assert [row["first name"] for row in lines(result, "unsuppressed")] == ["Edward", "Cyril"]
    assert [row["salutation"] for row in lines(result, "mailing")] == ["Edward Shaw", "Cyril Dunn"]


def test_a_company_is_suppressed_by_its_name_or_identifier_wherever_it_is():
    vendors = """id,company,tax id,address
    1,Brown Supply Inc,83-2487862,1 Dock Street
    2,Hart Motors Ltd,45-5380722,4 Elm Close
    3,Hart Foods Ltd,79-2427346,4 Elm Close"""
    result = job(vendors, suppress=["name\nBROWN SUPPLY", "tax id\n455380722"], columns=["company", "tax id"])
    assert sorted(whys(result, "suppressed")) == ["1", "2"]


def test_a_list_that_could_stop_nobody_is_refused():
    with pytest.raises(InputError, match="can't serve as a suppression list"):
        job(SUPPORTERS, suppress=["colour,size\nred,4\nblue,5"])
