"""The folder that is read, and the files that are written."""

import openpyxl

from slem_widgets.__main__ import main
from slem_widgets.coursework.hand_in import MAX_BYTES
from slem_widgets.marks.spreadsheet import workbook_bytes
from tests.marks.conftest import NAIVE, TUTORING, commit, read_sheets, work

NAIVE_WORK = work(TUTORING, commit(TUTORING, NAIVE))


def test_unfit_files_are_named_and_skipped_and_clutter_is_passed_over(course, capsys):
    good = course.hand_in("a/student 1.json", "student 1", NAIVE_WORK).read_text()
    course.put("a/student 1.json.txt", (good + "\r\n").encode("utf-16"))
    for clutter in ("__MACOSX/a/._student 1.json", ".DS_Store", "a/Thumbs.db"):
        course.put(clutter, b"\0\5\x16\7")
    unfit = {
        "b/cut.json": (good[:300], "damaged"),
        "b/essay.pdf": (b"%PDF-1.7\xe2\xe3", "not a hand-in"),
        "b/large.json": (good + " " * MAX_BYTES, "too large"),
        "c/work.zip": (b"PK", "Unzip"),
    }
    for path, (content, _) in unfit.items():
        course.put(path, content)
    for _ in ("a first run", "one that finds the results of the first"):
        [row] = course.mark()
        assert row["Files"] == "a/student 1.json; a/student 1.json.txt"
        skipped = {r["Student or file"]: r["What to know"] for r in course.sheets["To check"]}
        assert list(skipped) == list(unfit)
        assert all(why in skipped[path] for path, (_, why) in unfit.items())
        assert capsys.readouterr().out.count("Skipped") == len(unfit)


def test_a_folder_without_hand_ins_is_refused_and_nothing_is_written(course, capsys):
    assert main(["marks", str(course.folder)]) == 1
    assert "not a folder" in capsys.readouterr().err
    notes = course.put("notes.txt", "notes")
    assert main(["marks", str(course.folder)]) == 1
    assert "no hand-in" in capsys.readouterr().err and list(course.folder.iterdir()) == [notes]


def test_a_spreadsheet_is_replaced_only_while_it_is_as_it_was_written(course):
    course.hand_in("1.json", "student 1", NAIVE_WORK)
    course.mark()
    course.hand_in("2.json", "student 2", NAIVE_WORK)
    assert len(course.mark()) == 2
    book = openpyxl.load_workbook(course.folder / "marks.xlsx")
    book["Marks"]["B2"] = 99
    book.save(course.folder / "marks.xlsx")
    for _ in range(2):
        assert course.mark()[0]["Total"] == 99
    assert read_sheets(course.folder / "marks-2.xlsx")["Marks"][0]["Total"] == 0
    course.put("~$marks-2.xlsx", "open in Excel")
    course.mark()
    written = {path.name for path in course.folder.glob("[ml]*")}
    assert written == {"marks.xlsx", "marks-2.xlsx", "marks-3.xlsx", "lecture.html"}


def test_the_results_can_go_elsewhere(course, tmp_path):
    handed_in = course.hand_in("1.json", "=007", NAIVE_WORK)
    assert main(["marks", str(course.folder), "--output", str(tmp_path / "new" / "week 1")]) == 0
    assert read_sheets(tmp_path / "new/week 1/marks.xlsx")["Marks"][0]["Student"] == "=007"
    assert list(course.folder.iterdir()) == [handed_in]


def test_text_stays_text_in_the_spreadsheet(tmp_path):
    same = ["=1+1", "+1", "-1", "@A1", "007", "1e5", "1/2", "TRUE", "#N/A", "_x0041_", "<b>&amp;"]
    same += ["学生 1", "طالب ١", "Ωé🙂", "two\nlines", " padded ", "12345678901234567890"]
    changed = {"bell\a\0": "bell␇␀", "half\ud800\uffff": "half��"}
    path = tmp_path / "text.xlsx"
    path.write_bytes(workbook_bytes({"S": [["=Head"], *([text] for text in [*same, *changed])]}))
    assert [row["=Head"] for row in read_sheets(path)["S"]] == [*same, *changed.values()]
