"""With no `path=`, work comes back to its own cell, and to nobody else."""

import os
import re
import stat

import pytest

import slem
from slem_widgets import Explorer
from slem_widgets.saving import drafts
from tests.saving.conftest import DAG, words


def draw(state, arrow=("W", "Y")):
    with state.by_mouse():
        state.add_arrow(*arrow)
    state.wait()
    return state.edges


def is_untouched(opened):
    state, panel = opened
    return len(state.edges) == 3 and not panel.autosave.offers


@pytest.fixture
def drawn(kernel, reopen):
    state, panel = reopen(None, DAG)
    assert "kept as a draft" in words(panel)
    edges = draw(state)
    assert "Draft kept" in words(panel)
    return edges


def test_a_drawing_comes_back_after_every_rerun_and_crash(kernel, reopen, drawn, own_folder):
    for again in (kernel.run, kernel.restart, kernel.restart):
        again()
        state, panel = reopen(None, DAG)
        assert state.edges == drawn and "Draft restored" in words(panel)
        assert not panel.autosave.offers and len(list(own_folder.glob("draft-*"))) == 1
    assert os.listdir(kernel.folder) == []


def test_a_question_alone_comes_back(kernel, reopen):
    state, _ = reopen(None, DAG)
    with state.by_mouse():
        state.change(treatment="X", outcome="Y", among="treated")
    kernel.restart()
    assert reopen(None, DAG)[0].asked == {"treatment": "X", "outcome": "Y", "among": "treated"}


def test_a_scenarios_sample_comes_back(kernel):
    first = Explorer(slem.scenarios.confounding(), baseline=True)
    with first.state.by_mouse():
        first.scenario.rows, first.scenario.seed = 120, 2
    rows = first.state.data
    kernel.run()
    again = Explorer(slem.scenarios.confounding(), baseline=True)
    assert first.state.closed and again.state.data.equals(rows)
    again.saving.button.click()
    assert (again.scenario.rows, again.scenario.seed) == (1000, 0)
    again.close()


def test_starting_afresh_goes_back_to_the_cell_and_can_be_undone(kernel, reopen, drawn):
    kernel.run()
    state, panel = reopen(None, DAG)
    assert panel.button.description == "Start afresh"
    panel.button.click()
    assert len(state.edges) == 3
    with state.by_mouse():
        state.undo()
    kernel.run()
    assert reopen(None, DAG)[0].edges == drawn


def test_work_left_by_starting_afresh_is_offered_to_the_next_run(kernel, reopen, drawn):
    kernel.run()
    reopen(None, DAG)[1].button.click()
    kernel.restart()
    state, panel = reopen(None, DAG)
    assert len(state.edges) == 3
    panel.accept_button.click()
    assert state.edges == drawn


def test_a_cell_that_is_changed_back_gets_its_older_draft(kernel, reopen, drawn, own_folder):
    kernel.run()
    draw(reopen(None, "N -> Y; W -> X")[0])
    kernel.run()
    state, panel = reopen(None, DAG)
    assert state.edges == drawn and "An earlier run left work" in words(panel)
    panel.later_button.click()
    assert "earlier run" not in words(panel) and len(list(own_folder.glob("draft-*"))) == 2


def test_an_empty_explorer_in_a_new_cell_may_copy_the_old_cells_work(kernel, reopen, drawn):
    kernel.run("merged with the cell above", code="other code")
    state, panel = reopen(None)
    assert not state.edges and "Another cell has work" in words(panel)
    panel.accept_button.click()
    assert state.edges == drawn
    kernel.run()
    assert reopen(None, DAG)[0].edges == drawn
    kernel.restart("b.ipynb")
    kernel.run("in another notebook")
    assert not reopen(None)[1].autosave.offers


def test_a_draft_never_overrules_the_cells_options(kernel, reopen):
    draw(reopen(None, DAG, seed=3)[0])
    kernel.run()
    state, _ = reopen(None, DAG)
    assert len(state.edges) == 4 and state.options["seed"] != 3


@pytest.mark.parametrize("cell", [{"dag": "N -> Y"}, {"dag": DAG, "treatment": "Z"}])
def test_an_edited_cell_opens_as_written_and_offers_the_draft(kernel, reopen, drawn, cell):
    for _ in range(2):  # an offer that is ignored is made again
        kernel.run()
        state, panel = reopen(None, **cell)
        assert state.edges != drawn and "An earlier run left work" in words(panel)
    panel.accept_button.click()
    assert (state.edges, state.treatment) == (drawn, cell.get("treatment"))
    kernel.restart()
    state, panel = reopen(None, **cell)
    assert state.edges == drawn and not panel.autosave.offers


def test_a_discarded_draft_is_gone(kernel, reopen, drawn, own_folder):
    kernel.run()
    reopen(None, "N -> Y")[1].decline_button.click()
    assert list(own_folder.glob("draft-*")) == []


def test_edits_in_code_are_not_made_twice_when_all_cells_run_again(kernel, reopen):
    for offers in (0, 1):
        kernel.run()
        state, panel = reopen(None, DAG)
        assert len(panel.autosave.offers) == offers
        kernel.run("second")
        state.add_variable("U", latent=True)
        assert not panel.autosave.offers


def test_what_the_cell_itself_edits_is_no_draft(kernel, reopen, own_folder):
    reopen(None, DAG)[0].add_arrow("W", "Y")
    assert list(own_folder.glob("draft-*")) == []


def test_work_that_was_saved_to_a_new_file_goes_on_there(kernel, reopen, path):
    state, panel = reopen(None, DAG)
    draw(state)
    panel.button.click()
    edges = draw(state, ("N", "Y"))
    kernel.restart()
    state, panel = reopen(None, DAG)
    assert state.edges == edges and "Saved in study.json" in words(panel)
    edges = draw(state, ("N", "X"))
    kernel.restart()
    state, panel = reopen(path, DAG)
    assert state.edges == edges and not panel.autosave.offers


def test_work_outlives_the_new_file(kernel, reopen, path):
    state, panel = reopen(None, DAG)
    edges = draw(state)
    panel.button.click()
    path.unlink()
    kernel.restart()
    assert reopen(None, DAG)[0].edges == edges and not path.exists()


def test_adding_a_path_moves_the_draft_into_the_file(kernel, reopen, drawn, path, own_folder):
    kernel.run()
    assert reopen(path, DAG)[0].edges == drawn and list(own_folder.glob("draft-*")) == []
    kernel.run()
    assert reopen(path)[0].edges == drawn


def test_edits_that_could_not_reach_their_file_are_offered(kernel, reopen, path):
    state, _ = reopen(path, DAG)
    path.write_text(path.read_text() + "\n")
    edges = draw(state)
    kernel.restart()
    state, panel = reopen(path, DAG)
    assert state.edges != edges
    panel.accept_button.click()
    assert state.edges == edges


def test_two_explorers_of_one_cell_get_their_own_work(kernel, reopen):
    edges = [draw(reopen(None, DAG)[0], arrow) for arrow in (("W", "Y"), ("N", "Y"))]
    kernel.run()
    assert [reopen(None, DAG)[0].edges for _ in range(2)] == edges


def test_another_cell_or_study_is_offered_nothing(kernel, reopen, drawn, data):
    kernel.run("a twin with the same code")
    assert is_untouched(reopen(None, DAG))
    kernel.run()
    assert is_untouched(reopen(None, DAG.lower(), data.rename(columns=str.lower)))
    kernel.save_notebook("a.ipynb", "first")
    kernel.restart()
    kernel.run("a twin with the same code")
    assert is_untouched(reopen(None, DAG))


def test_a_copy_of_the_notebook_is_offered_nothing_but_a_renamed_one_is(kernel, reopen, drawn):
    kernel.restart("b.ipynb")
    assert is_untouched(reopen(None, DAG))
    for name in ("a.ipynb", "b.ipynb"):
        kernel.save_notebook(name, "first")
    kernel.restart("b.ipynb")
    assert is_untouched(reopen(None, DAG))
    kernel.save_notebook("a.ipynb", "in a new notebook with the old name")
    kernel.restart("a.ipynb")
    kernel.run("in a new notebook with the old name")
    assert is_untouched(reopen(None, DAG))
    kernel.restart("b.ipynb")
    assert reopen(None, DAG)[0].edges == drawn


def test_a_cell_that_is_typed_again_after_a_crash_is_offered_its_work(kernel, reopen, drawn):
    kernel.restart()
    kernel.run("a new id")
    state, panel = reopen(None, DAG)
    panel.accept_button.click()
    assert state.edges == drawn


@pytest.mark.parametrize("host", ["voila", "nbconvert", "script"])
def test_visitors_and_scripts_neither_get_nor_leave_drafts(kernel, reopen, drawn, own_folder, host):
    before = {file: file.read_bytes() for file in own_folder.iterdir()}
    kernel.restart()
    if host == "voila":
        kernel.monkeypatch.setenv("SERVER_SOFTWARE", "voila/0.5")
    elif host == "nbconvert":
        kernel.run(cell=None)
    else:
        kernel.monkeypatch.setattr("slem_widgets.runtime.cells.get_ipython", lambda: None)
    state, panel = opened = reopen(None, DAG)
    assert is_untouched(opened)
    draw(state, ("N", "Y"))
    assert "Not saved" in words(panel)
    assert {file: file.read_bytes() for file in own_folder.iterdir()} == before


def test_drafts_are_private_few_and_hold_no_data(kernel, reopen, data, own_folder, monkeypatch):
    monkeypatch.setattr(drafts, "MOST_DRAFTS", 2)
    for cell in "abc":
        kernel.run(cell, code=f"data = {data.to_dict()} # {cell}")
        draw(reopen(None, DAG)[0])
    kept = [file.read_text() for file in own_folder.glob("draft-*")]
    assert len(kept) == 2 and not re.search(r"\d\.\d{4}", "".join(kept))
    assert os.name == "nt" or stat.S_IMODE(own_folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("content", ["", "[]", '{"origin": {}}', '{"origin": 1}'])
def test_a_damaged_draft_is_passed_over(kernel, reopen, drawn, own_folder, content):
    (own_folder / "draft-0.json").write_text(content)
    kernel.run()
    assert reopen(None, DAG)[0].edges == drawn


def test_the_line_says_so_if_no_draft_can_be_kept(kernel, reopen, own_folder):
    own_folder.write_text("a file is in the way")
    state, panel = reopen(None, DAG)
    edges = draw(state)
    assert "Not saved" in words(panel) and "No draft can be kept" in words(panel)
    panel.button.click()
    assert reopen(kernel.folder / "study.json")[0].edges == edges
