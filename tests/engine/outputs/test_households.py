import pytest

from linkwright import InputError
from linkwright.outputs.salutations import salutation
from linkwright.sources.edits import Edit
from tests.engine.outputs.jobs import households, job, numbers, whys
from tests.engine.scored import concluded, lines, table

HEAD = "id,first name,surname,address,town,postcode,email,updated\n"


def people(*rows, **settings):
    return job(HEAD + "\n".join(row + "," * (7 - row.count(",")) for row in rows), **settings)


@pytest.mark.parametrize(
    ("second", "together"),
    [
        ("Bob,Cole,12 Marsh Rd,Leeds,ls1 4ab", True),
        ("Bob,Shaw,12 Marsh Road,Leeds,LS1 4AB", True),
        ("Bob,Shaw,12 Mrash Road,Leeds,LS1 4AB", True),
        ("Bob,Shaw,12 Marsh Road,Leeds,", True),
        ("Bob,Cole,12 Marsh Road,Headingley,LS1 4AB", True),
        ("Bob,Cole,Flat 2 12 Marsh Road,Leeds,LS1 4AB", True),
        ("Bob,Cole,,,,coles@example.org", True),
        ("Bob,Cole,13 Marsh Road,Leeds,LS1 4AB,coles@example.org", True),
        ("Bob,Shaw,Flat 2 12 Marsh Road,Leeds,LS1 4AB", False),
        ("Bob,Cole,13 Marsh Road,Leeds,LS1 4AB", False),
        ("Bob,Cole,12a Marsh Road,Leeds,LS1 4AB", False),
        ("Bob,Cole,12 Marsh Road,York,YO1 7HH", False),
        ("Bob,Cole,12 Marsh Road,,", False),
        ("Bob,Cole,4 Elm Close,York,YO1 7HH,coles@example.org", False),
        ("Bob,Cole,,Leeds,LS1 4AB", False),
    ],
)
def test_who_lives_with_ann(second, together):
    rows = ["1,Ann,Cole,12 Marsh Road,Leeds,LS1 4AB,coles@example.org", f"2,{second}"]
    result = people(*rows, "3,Cy,Dunn,9 Hill Street,Bath,BA1 1AA")
    assert households(result) == (["1 2"] if together else [])


def test_flats_are_apart_even_when_a_namesake_gives_no_flat():
    flats = ["1,Ann,Cole,Flat 1 5 Dock Street", "2,Bob,Cole,Flat 2 5 Dock Street", "3,Cy,Cole,5 Dock Street"]
    flats.append("4,Di,Shaw,Apt 2 5 Dock St")
    found = households(people(*(f"{row},Leeds,LS1 4AB" for row in flats)))
    assert found in (["1 3", "2 4"], ["2 3 4"])


@pytest.mark.parametrize(
    "address",
    [
        "Oakview Care Home 3 Elm Road",
        "Suite 4 3 Elm Road",
        "c/o Acme Ltd 3 Elm Road",
        "Seniorenheim St. Anna Parkweg 2",
        "Hospice St Luke 3 Elm Road",
        "Altenpflegeheim Parkweg 2",
    ],
)
def test_an_institution_is_no_household(address):
    rows = [f"{n},{name},{address},Leeds,LS1 4AB" for n, name in enumerate(["Al,Cole", "Bo,Cole", "Cy,Shaw"])]
    assert households(people(*rows)) == []


@pytest.mark.parametrize("address", ["3 Hospital Road", "3 Hospital St Hunslet"])
def test_a_street_that_is_named_after_an_institution_has_households(address):
    rows = [f"{n},{name},{address},Leeds,LS1 4AB" for n, name in enumerate(["Al,Cole", "Cy,Shaw"])]
    assert households(people(*rows)) == ["0 1"]


def test_among_many_surnames_only_those_with_their_own_contact_are_a_household():
    names = ["Al,Cole", "Bo,Cole", "Cy,Shaw", "Di,Dunn", "Ed,Hart", "Flo,Hart", "Gus,Wood"]
    emails = ["desk", "desk", "desk", "desk", "harts", "harts", "desk"]
    rows = [f"{n},{name},3 Elm Road,Leeds,LS1 4AB,{emails[n]}@example.org" for n, name in enumerate(names)]
    assert households(people(*rows)) == ["4 5"]


def test_colleagues_at_their_employers_address_are_no_household():
    rows = """id,first name,surname,employer,address,postcode
    1,Ann,Cole,Acme Ltd,3 Elm Road,LS1 4AB
    2,Bob,Shaw,ACME,3 Elm Road,LS1 4AB
    3,Cy,Dunn,Acme Ltd,8 Oak Lane,LS2 9ZZ
    4,Di,Hart,Brill plc,8 Oak Lane,LS2 9ZZ"""
    assert households(job(rows)) == ["3 4"]


MOVES = [
    "1a,Ann,Cole,12 Marsh Road,Leeds,LS1 4AB,,2019-01-01",
    "1b,Ann,Cole,12 Marsh Road,Leeds,LS1 4AB,,2020-01-01",
    "1c,Ann,Cole,4 Elm Close,York,YO1 7HH,,2024-01-01",
    "2,Bob,Cole,12 Marsh Road,Leeds,LS1 4AB,,2018-01-01",
    "3,Cy,Dunn,4 Elm Close,York,YO1 7HH,,2023-01-01",
]


def test_someone_who_moved_is_written_to_where_they_live_now():
    letters = [(row["salutation"], row["address"]) for row in lines(people(*MOVES), "mailing")]
    assert letters == [("Ann Cole and Cy Dunn", "4 Elm Close"), ("Bob Cole", "12 Marsh Road")]


def test_the_users_rule_and_hand_edits_choose_the_address():
    assert households(people(*MOVES, merge_rules={"address": "commonest"})) == ["1 2"]
    moved = {"address": "4 Elm Close", "town": "York", "postcode": "YO1 7HH", "first name": "Robert"}
    edits = [Edit(id="2", column=column, value=value) for column, value in moved.items()]
    [letter] = lines(people(*MOVES, edits=edits), "mailing")
    assert (letter["salutation"], letter["town"]) == ("Ann and Robert Cole and Cy Dunn", "York")


def test_household_ids_do_not_follow_the_order_of_the_rows():
    found = [
        {row["id"]: row["household_id"] for row in lines(people(*rows), "households")}
        for rows in (MOVES, MOVES[::-1])
    ]
    assert found[0] == found[1]


def test_opt_outs_of_post_are_left_out_with_whoever_may_be_them():
    result = job("""id,first name,surname,address,postcode,do not mail,email opt out,deceased
    1a,Jane,Cole,12 Marsh Road,LS1 4AB,N,,
    1b,Jane,Cole,12 Marsh Road,LS1 4AB,Y,,
    2,J,Cole,12 Marsh Road,LS1 4AB,,,
    3,John,Cole,12 Marsh Road,LS1 4AB,N,Y,
    4,Di,Hart,8 Oak Lane,LS2 9ZZ,N,,2021-03-04
    5,Ed,Shaw,,,N,,""")
    assert [row["salutation"] for row in lines(result, "mailing")] == ["John Cole"]
    jane = next(entity for entity, number in numbers(result).items() if number == "1")
    assert whys(result, "not_mailed") == {
        "1": "do not mail: Y",
        "2": f"May be the same person as {jane}, who is left out",
        "4": "deceased: 2021-03-04",
        "5": "No street address",
    }


def test_a_mistyped_surname_is_not_put_on_the_envelope():
    rows = ["1,Ann,Oilver,1 Elm Road", "2,Bob,Oliver,1 Elm Road", "3,Cy,Oliver,7 Oak Lane"]
    rows += ["4,Olga,Ivanova,2 Ash Road", "5,Ivan,Ivanov,2 Ash Road", "6,Petr,Ivanov,9 Fir Lane"]
    found = [row["salutation"] for row in lines(people(*(f"{row},Leeds" for row in rows)), "mailing")]
    assert found == ["Ann and Bob Oliver", "Cy Oliver", "Ivan Ivanov and Olga Ivanova", "Petr Ivanov"]


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("Eleanor/Martin Arthur/Martin", "Arthur and Eleanor Martin"),
        ("ARTHUR/MARTIN eleanor/martin Ben/Martin", "Arthur, Ben and Eleanor Martin"),
        ("Ann/McAdam JO/MCADAM AL/O'NEIL", "Al O'Neil and Ann and Jo McAdam"),
        ("J/Cole Jane/Cole Jane/", "Jane Cole"),
        ("Ann/Cole Anton/Cole", "Ann and Anton Cole"),
        ("John_&_Jane/Cole Jane/Cole", "Jane and John Cole"),
        ("Mr_Bob/Cole", "Bob Cole"),
        ("Al/Cole Bo/Cole Cy/Cole Di/Cole Ed/Cole", "The Cole family"),
        ("/Cole", "The Cole household"),
        ("/", "The Occupier"),
    ],
)
def test_salutations(members, expected):
    assert salutation([tuple(each.replace("_", " ").split("/")) for each in members.split()]) == expected


@pytest.mark.parametrize("name", ["households", "mailing", "related"])
def test_a_list_without_the_columns_is_refused_before_the_run(name):
    with pytest.raises(InputError, match="no column seems"):
        job("id,first name,surname\n1,Ann,Cole\n2,Bob,Cole", outputs=[name])


def test_companies_are_related_and_not_merged():
    firms = """id,company,tax id,address,town
    1a,Brown Supply Inc,83-2487862,1 Dock Street,Leeds
    1b,Brown Supply,83-2487862,1 Dock Street,Leeds
    2,Brown Supply - York Branch,,4 Elm Close,York
    3,Brown Supply LLC,79-2427346,1 Dock Street,Leeds
    4,Brown Supply Holdings Ltd,,9 Hill Street,Bath
    5,Brown Motors Ltd,45-5380722,1 Dock Street,Leeds
    6,BSI Trading Ltd,83-2487862,7 Oak Lane,Hull"""
    result = job(firms, columns=["company", "tax id", "address"])
    number = numbers(result)
    found = {
        (number[r["entity_id"]], number[r["related_id"]]): r["relation"] for r in lines(result, "related")
    }
    sister = "sister firm"
    assert found == {("1", "2"): "branch", ("1", "3"): sister, ("1", "4"): sister, ("1", "6"): "branch"}
    assert households(result) == ["1 2 3 4 6"]
    assert len(lines(result, "mailing")) == len(lines(result, "merged")) == 6


@pytest.mark.parametrize("crm_first", [True, False])
def test_two_files_with_other_layouts_give_whole_names_and_one_address(crm_first):
    crm = table("id,first name,surname,street,town,postcode\n1,Zoë,Cole,12 Marsh Road,Leeds,LS1 4AB")
    gifts = """id,card name,billing address
    2,MS Z COLE,"12 Marsh Road, Leeds, LS1 4AB"
    3,MS Z COLE,"12 Marsh Road, Leeds, LS1 4AB"
    4,CYRIL DUNN,"9 Hill Street, Bath, BA1 1AA\""""
    sides = [
        (crm, ["first name", "surname"], ["street", "town", "postcode"]),
        (table(gifts), ["card name"], ["billing address"]),
    ]
    (one, *in_one), (other, *in_other) = sides if crm_first else sides[::-1]
    columns = [
        {"a": a, "b": b, "kind": kind}
        for a, b, kind in zip(in_one, in_other, ["full_name", "address"], strict=True)
    ]
    pairs = {("1", "2"): 0.99, ("1", "3"): 0.99, ("2", "3"): 0.99}
    letters = lines(concluded(one, other, pairs=pairs, columns=columns, has_duplicates=["a", "b"]), "mailing")
    assert [row["salutation"] for row in letters] == ["Zoë Cole", "Cyril Dunn"]
    address = ["9 Hill Street", "Bath", "BA1 1AA"]
    assert list(letters[1].values())[2:-2] == (address if crm_first else [", ".join(address)])


def test_a_letter_has_its_household_s_totals():
    rows = """id,first name,surname,street,owed
    1a,Ann,Cole,1 Oak Street,£2.40
    1b,Ann,Cole,1 Oak Street,£10.00
    2,Ben,Cole,1 Oak Street,-£5.00
    3,Di,Moss,7 Elm Road,"""
    letters = lines(job(rows, merge_rules={"owed": {"rule": "sum"}}, outputs=["mailing"]), "mailing")
    assert {each["salutation"]: each["owed"] for each in letters} == {
        "Ann and Ben Cole": "7.40",
        "Di Moss": "",
    }
