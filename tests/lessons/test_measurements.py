import numpy as np
import openpyxl
import pytest

from archesong.errors import BadFileError
from archesong.lessons.tables import MAX_ROWS, read_measurements, wine

CLEAN = "site,mass,wing\na,1.5,20\nb,2.5,31\na,4,25\n"
VALUES = np.array([[1.5, 20], [2.5, 31], [4, 25]])


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        path = tmp_path / "birds.csv"
        path.write_bytes(text.encode())
        return read_measurements(path)

    return read_text


def values_of(table):
    samples = table.samples(table.usual_columns())
    return samples.restored(samples.scaled)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ";").replace(".", ","),
        "Birds of 2020,,\n\n" + CLEAN + ",,\n",
        CLEAN + "Total,8,76\n",
        "bird,size,\n" + CLEAN,
        CLEAN.replace("a,4", "site,mass,wing\na,4"),
        "site,mass,wing\nx,a,1.5,20\ny,b,2.5,31\nz,a,4,25\n",
    ],
)
def test_a_table_as_people_save_it(read, text):
    table = read(text)
    assert table.usual_columns() == ["mass", "wing"]
    assert values_of(table) == pytest.approx(VALUES)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["mass", "wing"], *VALUES.tolist()]:
        book.active.append(row)
    book.save(tmp_path / "birds.xlsx")
    assert values_of(read_measurements(tmp_path / "birds.xlsx")) == pytest.approx(VALUES)


def test_a_table_without_a_header_keeps_its_first_row(read):
    assert values_of(read("1.5,20\n2.5,31\n4,25\n")) == pytest.approx(VALUES)


def test_a_header_can_hold_years_and_the_first_row_a_gap(read):
    table = read("mass,2020\n,1\n2,3\n4,5\n6,8\n")
    assert table.numbers["2020"].tolist() == [1, 3, 5, 8]


def test_rows_with_text_or_gaps_are_left_out_and_counted(read):
    samples = read(CLEAN + "c,,7\nc,heavy,8\nc,3,NA\n").samples(["mass", "wing"])
    assert samples.n_left_out == 3
    assert samples.groups == ["a", "b", "a"]


def test_row_numbers_are_not_fitted_and_twin_names_are_kept_apart(read):
    table = read("id,x,x\n1,5,2\n2,3,2\n3,8,2\n4,1,2\n")
    assert table.usual_columns() == ["x", "x (3)"]
    assert np.isfinite(table.samples(["x", "x (3)"]).scaled).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column of numbers"),
        ("a,b\nx,y\n", "no column of numbers"),
        ("a,b\n1,1e200\n", "numbers may reach"),
        ('a,b\n"1,062",2.5\n', "could be 1062 or 1.062"),
        ("1,2\n" * (MAX_ROWS + 2), "more than 10,000 rows"),
    ],
    ids=["empty", "text", "huge", "ambiguous", "long"],
)
def test_a_refusal_names_the_file_and_the_cause(read, text, cause):
    with pytest.raises(BadFileError, match=rf"birds\.csv: .*{cause}"):
        read(text)


def test_percentiles_place_an_atom_among_the_rows():
    samples = wine().samples(["alcohol", "hue"])
    extremes = np.array([samples.scaled.min(axis=0), samples.scaled.max(axis=0)])
    assert samples.percentiles(extremes) == pytest.approx(np.array([[0, 0], [100, 100]]), abs=0.5)
