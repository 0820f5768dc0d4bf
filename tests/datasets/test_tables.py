"""Plain tables, as people and spreadsheets save them."""

import zipfile

import openpyxl
import pytest

from archesong.datasets import Annotation, LabelColumnError, read_annotations
from archesong.datasets.formats.annotation import MAX_MEGABYTES, MAX_ROWS
from archesong.errors import BadFileError

CLEAN = "file,label,start,end\nsite/a.wav,Grünfink,0.5,1234.25\nb.wav,007,2,3\nc.wav,NA,4,5\n"
ROWS = [
    Annotation(0.5, 1234.25, "Grünfink", file="site/a.wav"),
    Annotation(2, 3, "007", file="b.wav"),
    Annotation(4, 5, "NA", file="c.wav"),
]
GERMAN = CLEAN.replace(",", ";").replace("0.5;1234.25", "0,5;1234,25")
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands marks": GERMAN.replace("1234", "1.234"),
    "quoted decimal commas": CLEAN.replace("0.5,1234.25", '"0,5","1234,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "other headers": CLEAN.replace("file,label,start,end", "File Name,SPECIES,Start (s),End_Time"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "title": "Pond survey, 2024\nExported by: me\n\n" + CLEAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "spaces": CLEAN.replace(",", " , "),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "two tables joined": CLEAN.replace("c.wav", "file,label,start,end\nc.wav"),
    "durations": CLEAN.replace("end", "duration")
    .replace("1234.25", "1233.75")
    .replace("2,3", "2,1")
    .replace("4,5", "4,1"),
}


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_annotations(path, **options)

    return read_text


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["B"]:
            cell.number_format = "000"
    book.save(path)
    return path


@pytest.mark.parametrize("name", SAVED_AS)
def test_however_it_was_saved_a_table_gives_the_same_rows(read, name):
    assert read(SAVED_AS[name]) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "file\na, b.wav\n",
        ',file\n0,"a, b.wav"\n',
        '"","file"\n"1","a, b.wav"\n',
        "file;\na, b.wav;\n",
    ],
)
def test_a_list_of_files_with_or_without_an_index(read, text):
    assert read(text, need_labels=False) == [Annotation(file="a, b.wav")]


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    header = ["File", "Label", "Start", "End"]
    rows = [["site/a.wav", "Grünfink", 0.5, 1234.25], ["b.wav", 7, 2, 3], ["c.wav", "NA", "4", 5]]
    table = [["Pond survey"], [], header, *rows]
    assert read_annotations(workbook(tmp_path / "a.xlsx", [["Notes"]], table)) == ROWS
    with pytest.raises(BadFileError, match="several sheets"):
        read_annotations(workbook(tmp_path / "b.xlsx", table, table))


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ('x.wav,a,"1,234",2000', "could be 1234 or 1.234"),
        ("x.wav,a,0:05,0:07", "'0:05', not a plain number"),
        ("x.wav,a,1,inf", "not a plain number"),
        ("x.wav,a,3,2", "before its start"),
        ("x.wav,a,-1,2", "not a time"),
        ("x.wav,a,,2", "start is missing"),
        (",a,1,2", "names no file"),
        ("x.wav,frog,green,1,2", "more cells"),
    ],
)
def test_a_faulty_row_has_its_line_and_cause_and_costs_no_other(read, row, fault):
    *good, bad = read(CLEAN + row)
    assert good == ROWS
    assert bad.line == 5
    assert fault in bad.fault


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "save it again as UTF-8"),
        (CLEAN.encode("utf-16"), "save it again as UTF-8"),
        ("name,kind\na.wav,frog\n", "no column called file"),
        ("file,label,label\na.wav,frog,toad\n", "two columns called 'label'"),
        ("file,label,start_ms,end_ms\na.wav,frog,100,200\n", "give them in seconds"),
        ('file,label\na.wav,"frog\nb.wav,toad\n', "line 2: a quotation mark"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(BadFileError, match=f"table.csv: .*{cause}"):
        read(content)


def test_a_label_column_that_is_not_evident_is_asked_for(read):
    text = "file,species,class\na.wav,wren,bird\n"
    with pytest.raises(LabelColumnError) as question:
        read(text)
    assert question.value.candidates == ("species", "class")
    assert read(text, label_column="Class")[0].label == "bird"
    assert read(text, need_labels=False) == [Annotation(file="a.wav")]


def test_tables_past_the_limits_are_refused(read, tmp_path):
    with pytest.raises(BadFileError, match="more than 1,000,000 lines"):
        read("file,label\n" + "\n" * MAX_ROWS)
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(BadFileError, match="larger than 100 MB"):
        read_annotations(tmp_path / "large.csv")
    with zipfile.ZipFile(tmp_path / "large.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "")
        archive.filelist[0].file_size = 10**9
    with pytest.raises(BadFileError, match="unpacks to more than 100 MB"):
        read_annotations(tmp_path / "large.xlsx")
