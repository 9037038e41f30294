"""Tables and queries in SQLite and PostgreSQL, standard input and output, and Parquet output."""

import io
import sqlite3
import traceback
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlalchemy as sa
from click.testing import CliRunner

import linkwright
from linkwright.cli import main
from linkwright.errors import InputError
from linkwright.synth.people import generate
from linkwright.tables.database_urls import DatabaseTable
from linkwright.tables.databases import write_crosswalk
from linkwright.tables.read import read_table
from tests.servers import PASSWORD

PEOPLE = [
    (3, "Bo Chan", "1990-02-03", None),
    (1, "Ann Lee", "1980-01-02", 7.0),
    (2, "Ann Lee", "1980-01-02", 1.5),
]
CSV = "id,name,born\n1,Ann Lee,1980-01-02\n2,Ann Lee,1980-01-02\n3,Bo Chan,1990-02-03\n"
EXACT = ["--id", "id", "--method", "tolerance", "--columns", "name,born", "--level", "1"]


def sql(url, statement, *parameters):
    engine = sa.create_engine(DatabaseTable.parse(url).url, poolclass=sa.NullPool)
    with engine.begin() as connection:
        result = connection.execute(sa.text(statement), *parameters)
        return [tuple(row) for row in result] if result.returns_rows else None


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def url(request, tmp_path):
    is_sqlite = request.param == "sqlite"
    url = f"sqlite:///{tmp_path}/crm.db" if is_sqlite else request.getfixturevalue("postgres").new_database()
    sql(url, "CREATE TABLE people (id int PRIMARY KEY, name text, born date, gift float)")
    sql(
        url,
        "INSERT INTO people VALUES (:a, :b, :c, :d)",
        [dict(zip("abcd", row, strict=True)) for row in PEOPLE],
    )
    return url


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), **options)


@pytest.mark.parametrize("ending", ["#people", "#People", ""])
def test_a_table_is_read_as_text_in_the_order_of_its_key(url, ending):
    assert read_table(url + ending).cells.to_pydict() == {
        "id": ["1", "2", "3"],
        "name": ["Ann Lee", "Ann Lee", "Bo Chan"],
        "born": ["1980-01-02", "1980-01-02", "1990-02-03"],
        "gift": ["7", "1.5", ""],
    }


def test_a_query_is_taken_as_written(url):
    table = read_table(f"{url}#select id, name || ' :x @#' as name from people where name like 'B%';")
    assert table.cells.to_pylist() == [{"id": "3", "name": "Bo Chan :x @#"}]
    assert "select" not in table.name


def test_a_wrong_table_is_answered_with_the_right_ones(url):
    with pytest.raises(InputError, match=r"has no table 'folk'\. Its tables are: people\."):
        read_table(f"{url}#folk")


@pytest.mark.parametrize(
    "query",
    [
        "WITH gone AS (DELETE FROM people RETURNING id) SELECT * FROM gone",
        "WITH one AS (SELECT 1) DELETE FROM people RETURNING id",
        "SELECT 1; COMMIT; DELETE FROM people; COMMIT",
        "/* a */ DELETE FROM people",
        "SELECT * INTO copied FROM people",
    ],
)
def test_reading_changes_nothing(url, query):
    with pytest.raises(InputError):
        read_table(f"{url}#{query}")
    assert len(read_table(url)) == 3  # Which also needs it to be the only table.


@pytest.mark.parametrize("statement", ["ATTACH '{}' AS other", "VACUUM INTO '{}'"])
def test_a_query_opens_no_other_file(tmp_path, statement):
    with closing(sqlite3.connect(tmp_path / "crm.db")) as database:
        database.execute("CREATE TABLE people (id)")
    with pytest.raises(InputError, match="can't be read"):
        read_table(f"sqlite:///{tmp_path}/crm.db#/**/ {statement.format(tmp_path / 'other.db')}")
    assert [path.name for path in tmp_path.iterdir()] == ["crm.db"]


def test_the_crosswalk_is_written_back_and_replaced(url):
    for _ in range(2):
        done = run("link", f"{url}#people", "--write-back", f"{url}#crosswalk", *EXACT)
        assert done.exit_code == 0, done.output
    one, two, three = sql(url, "SELECT source, id, entity_id FROM crosswalk ORDER BY id")
    assert (one[:2], two[:2], three[:2]) == (("a", "1"), ("a", "2"), ("a", "3"))
    assert one[2] == two[2] != three[2]


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
def test_a_list_loads_from_a_table_and_writes_its_crosswalk_back(url, tmp_path):
    sql(url, "CREATE TABLE members (id, given_name, surname, born)")
    rows = [
        dict(zip("abcdef", row.values(), strict=False))
        for row in generate(100, seed=1).table.cells.to_pylist()
    ]
    sql(url, "INSERT INTO members VALUES (:a, :b, :c, :e)", rows)
    assert "100 added" in run("list", "load", tmp_path / "list", "crm", f"{url}#members", "--id", "id").output
    with linkwright.open_list(tmp_path / "list") as kept:
        assert kept.load("crm", f"{url}#members").unchanged == 100
    assert run("list", "export", tmp_path / "list", "--write-back", f"{url}#ids").exit_code == 0
    assert sql(url, "SELECT source, count(*) FROM ids GROUP BY source") == [("crm", 100)]


def test_a_table_of_other_columns_is_never_replaced(url):
    linkage = linkwright.link(f"{url}#people", id="id", method="tolerance")
    with pytest.raises(InputError, match="left alone"):
        linkage.write_back(f"{url}#people")
    assert len(sql(url, "SELECT * FROM people")) == 3


def test_a_write_that_fails_leaves_the_earlier_crosswalk(url):
    sql(url, "CREATE TABLE crosswalk (source text, id text CHECK (id <> '9000'), entity_id text)")
    sql(url, "INSERT INTO crosswalk VALUES ('a', '1', 'E1')")
    rows = pa.table({"source": ["a"] * 9001, "id": list(range(9001)), "entity_id": ["E2"] * 9001})
    with pytest.raises(InputError, match="can't be written to"):
        write_crosswalk(rows, DatabaseTable.parse(f"{url}#crosswalk"))
    assert sql(url, "SELECT * FROM crosswalk") == [("a", "1", "E1")]


def test_no_file_or_line_of_a_job_holds_the_password(postgres, tmp_path):
    url = postgres.new_database()
    sql(url, "CREATE TABLE people AS SELECT 1 AS id, 'Ann' AS name, 'x' AS born UNION SELECT 2, 'Ann', 'x'")
    done = run("link", url, "--out", tmp_path, "--also", "report", "--write-back", f"{url}#ids", *EXACT)
    assert done.exit_code == 0, done.output
    assert PASSWORD not in done.output + "".join(path.read_text() for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    "written",
    [
        "postgresql://linkwright:zqx@{}/postgres#people",
        "postgresql://linkwright:z#q/zqx@{}/postgres#people",
        "postgresql://linkwright:p@zqx@{}/postgres#people",
        "postgresql://linkwright:p@s/zqx@{}/postgres#people",
        "postgresql://linkwright:p@s#zqx@{}/postgres",
        "postgresql://linkwright@{}/postgres?password=zqx#people",
        "postgresql://linkwright:zqx@{}port/postgres",
        "mysql://linkwright:zqx@{}/postgres",
    ],
)
def test_no_refusal_holds_the_password(postgres, tmp_path, monkeypatch, written):
    monkeypatch.chdir(tmp_path)
    url = written.format(f"127.0.0.1:{postgres.port}")
    with pytest.raises(InputError) as refusal:
        read_table(url)
    assert "zqx" not in "".join(traceback.format_exception(refusal.value))
    for arguments in ([url, "--out", "out"], ["-", "--out", url], ["-", "--out", "out", "--spec", url]):
        done = run("link", *arguments, input=CSV)
        assert done.exit_code == 2
        assert "zqx" not in done.output
    assert list(tmp_path.iterdir()) == []


def test_a_pipe_takes_rows_in_and_gives_one_table_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = run("link", "-", "--out", "-", *EXACT, input=CSV)
    assert [line.split(",")[:2] for line in done.stdout.splitlines()] == [
        ["source", "id"],
        *(["a", number] for number in "123"),
    ]
    assert "Rows: 3." in done.stderr
    merged = run("link", "-", "--out", "-", "--print", "merged", "--format", "parquet", *EXACT, input=CSV)
    assert pq.read_table(io.BytesIO(merged.stdout_bytes))["name"].to_pylist() == ["Ann Lee", "Bo Chan"]
    assert list(tmp_path.iterdir()) == []
    assert "only one of the files" in run("link", "-", "-", "--out", "-", input=CSV).stderr


def test_parquet_files_hold_what_the_csv_files_do(tmp_path):
    for ending in ("csv", "parquet"):
        assert run("link", "-", "--out", tmp_path, "--format", ending, *EXACT, input=CSV).exit_code == 0
    for name in ("entities", "merged", "links"):
        assert read_table(tmp_path / f"{name}.parquet").cells == read_table(tmp_path / f"{name}.csv").cells
