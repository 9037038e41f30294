"""Two short lists of invented people, for tests of the site."""

from linkwright.spec import Spec

PEOPLE = """id,given,surname,city,phone
p1,Anna,Meyer,Bern,5550101
p2,Ana,Meyer,Bern,5550101
p3,Rudolf,Kowalczyk,Gdansk,7719283
p4,Rudolf,Kowalczyk,Gdansk,7719283
p5,<b>Zoë</b>,Fitzgerald,Limerick,3344556
p6,<b>Zoë</b>,Fitzgerald,Waterford,3344556
p7,Thandiwe,Okonkwo,Johannesburg,9081726
"""


# Rows 0 to 2 agree in everything. Each later two agree in half their columns, and so need a look.
MEMBERS = "id,given,surname,city,phone,seen\n" + "\n".join(
    [
        "m0,Anna,Meyer,Bern,5550101,2020-01-05",
        "m1,Anna,Meyer,Bern,5550101,2021-01-05",
        "m2,Anna,Meier,Bern,5550102,2024-03-09",
        *(
            f"m{3 + 2 * n + twin},{'ABCDEF'[n] * 6},{'<GHIJK'[n] * 6},{'LMNOPQRSTUVW'[2 * n + twin] * 6},"
            f"{'abcdefghijkl'[2 * n + twin] * 6},"
            for n in range(6)
            for twin in (0, 1)
        ),
    ]
)
SPEC = Spec.parse(
    {
        "method": "tolerance",
        "id_a": "id",
        "columns": ["given", "surname", "city", "phone"],
        "level": 1,
        "review_from": 0.5,
    }
)
