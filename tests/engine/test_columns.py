import io
import unicodedata

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import statsmodels.api as sm
from causaldata import cps_mixtape, nhefs, nsw_mixtape, thornton_hiv
from worlds import TRIANGLE, fit, normals

import slem
from slem import SlemError
from slem.data.typing_rules import describe
from slem.diagnostics.dag_check import check_dag

ROWS = 600
Z, E, F = normals(3, ROWS)
ARM = np.arange(ROWS) % 2
STEP = np.arange(ROWS) % 5
AGREEMENT = "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree".split("|")


def effect(data, dag="X -> Y", var_types=None):
    return fit(dag, data, baseline=True, var_types=var_types).effect("X", "Y")


def read(cells, kind=None):
    frame = pd.DataFrame({"v": cells})
    variable = describe(frame, "v", kind)
    return variable, variable.read(frame).tolist()


def refusal(data, name="v", kind=None):
    with pytest.raises(SlemError) as caught:
        describe(data, name, kind)
    return str(caught.value)


def mended(data, message):
    """The frame after each line of code in the message."""
    frames = []
    for line in message.splitlines():
        if line.startswith("    "):
            scope = {"data": data.copy(), "pd": pd}
            exec(line.strip(), scope)
            frames.append(scope["data"])
    return frames


@pytest.fixture(params=["stata", "spss"])
def through_file(request, tmp_path):
    def write_and_read(columns, labels):
        data, path = pd.DataFrame(columns), tmp_path / "study"
        if request.param == "stata":
            data.to_stata(path, value_labels=labels, write_index=False)
            return pd.read_stata(path)
        pyreadstat.write_sav(data, str(path), variable_value_labels=labels)
        return pd.read_spss(path)

    return write_and_read


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", " 12", "n/a", "-1200"],
        ["1,5", "12", "", "-1.200"],
        ["1.5 kg", "12kg", "NA", "−1,200 kg"],
        ["$1.50", "$12", None, "-$1,200.00"],
        ["1,5", "12", ".", "-1\u00a0200"],
        [1.5, "12", "n/a", -1200],
        ["１．５", "12", "n/a", "-1200"],
        pd.array([1.5, 12, None, -1200], dtype="Float64"),
        pd.array([1.5, 12, None, -1200], dtype="double[pyarrow]"),
        pd.array(["1.5", "12", None, "-1200"], dtype="string[pyarrow]"),
    ],
)
def test_numbers_as_people_type_them(cells):
    variable, values = read(cells)
    assert variable.kind == "cont"
    assert values == pytest.approx([1.5, 12, np.nan, -1200], nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "kind", "message"),
    [
        (["1,500", "2,250", "3"], None, "decimals or thousands.*1,500"),
        (["1,5", "2.5", "3"], None, "decimals or thousands"),
        ([*map(str, range(30)), "twelve"], None, "'twelve'"),
        ([*map(str, range(30)), "12k"], None, "units differ"),
        ([f"{n} kg" for n in range(20)] + ["150 lb"], None, "units differ"),
        ([f"person {n}" for n in range(400)], None, "If it is an ID"),
        (list(range(400)), "cat", "If it is an ID"),
        (["a", "b", "c"], "bin", "has 3 values"),
        (["a", "b", "c"], "cont", "should hold numbers"),
        (["AA", "Aa", "aa"], None, "differ only in case"),
        ([1, 2, np.inf], None, "infinite"),
        ([None, None], None, "no values"),
        (pd.date_range("2020", periods=3), None, "dates"),
        ([[1], [2]], None, "lists"),
    ],
)
def test_doubtful_columns_are_refused_by_name(cells, kind, message):
    with pytest.raises(SlemError, match=f"'v'.*{message}"):
        read(cells, kind)


@pytest.mark.parametrize(
    ("cells", "levels", "codes"),
    [
        (["Yes", "yes", "yes ", "No", "n/a"], ("No", "yes"), [1, 1, 1, 0, np.nan]),
        (["café", "café", "cafe\u0301", "tea"], ("café", "tea"), [0, 0, 0, 1]),
        (["high", "high", "high.", "low"], ("low", "high"), [1, 1, 1, 0]),
        (["app", "waitlist"], ("waitlist", "app"), [1, 0]),
        (["TRUE", "false", None], (False, True), [1, 0, np.nan]),
        (["EU", "NA", "SA"], ("EU", "NA", "SA"), [0, 1, 2]),
        (["none", "some", "NA"], ("none", "some"), [0, 1, np.nan]),
        (["placebo", "10 mg", "20 mg"], ("placebo", "10 mg", "20 mg"), [0, 1, 2]),
        (pd.Categorical(["lo", "hi"], ["unused", "lo", "hi"]), ("lo", "hi"), [0, 1]),
        (pd.Categorical(["AA", "Aa", "aa"]), ("AA", "Aa", "aa"), [0, 1, 2]),
        ([2.0, 1.0], (1, 2), [1, 0]),
    ],
)
def test_labels_as_people_type_them(cells, levels, codes):
    variable, values = read(cells)
    assert variable.levels == levels
    assert values == pytest.approx(codes, nan_ok=True)


@pytest.mark.parametrize("dtype", [object, "category"])
@pytest.mark.parametrize(
    "arms",
    [
        "Placebo|Low dose",
        "Placebo|Standard dose",
        "Placebo|Drug + placebo",
        "No treatment|Low intensity",
        "Usual care|CBT plus usual care",
        "Usual care|Non-invasive ventilation",
        "Treatment as usual|Self-control training",
        "Standard of care|Early surgery",
        "Waiting list|Active control",
        "Healthy control|Case",
        "Cont|CBT",
        "Non-smoker|Heavy smoker",
        "nonsmoker|current smoker",
        "Unvaccinated|Vaccinated",
        "Unemployed|Employed",
        "Didn't attend|Attended",
        "Normal weight|Low weight",
        "HIV-|HIV+",
        "Nein|Ja",
        "2. No|1. Yes",
        "Low|High",
        "Low control|High control",
        "Education only|Education + exercise",
        "Before|After",
        "Under 65|65 and over",
    ],
)
def test_the_reference_is_the_untreated_arm(arms, dtype):
    data = pd.DataFrame({"X": pd.Series(np.take(arms.split("|"), ARM), dtype=dtype), "Y": ARM + E})
    assert effect(data).estimate == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    "order",
    [
        "Cont|CBT|FT",
        "Placebo|Low dose|Medium dose|High dose",
        "Placebo|5 mg|10 mg|100 mg",
        "Very low|Low|Normal|High|Very high",
        "|".join(AGREEMENT),
        "Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Satisfied|Very satisfied",
        "Extremely unlikely|Unlikely|Likely|Extremely likely",
        "Never|Almost never|Sometimes|Fairly often|Very often",
        "Never|Rarely|Sometimes|Often|Almost always|Always",
        "None of the time|A little of the time|Some of the time|Most of the time|All of the time",
        "Not at all|Several days|More than half the days|Nearly every day",
        "Not at all|A little bit|Moderately|Quite a bit|Extremely",
        "Not at all important|Slightly important|Important|Very important",
        "Not too happy|Pretty happy|Very happy",
        "None|Minimal|Mild|Moderate|Moderately severe|Severe",
        "Poor|Fair|Good|Very good|Excellent",
        "Much worse|Worse|No change|Better|Much better",
        "Never smoker|Former smoker|Current smoker",
        "Never|Less than monthly|Monthly|Weekly|Daily",
        "Never|Once a year|2-3 times a month|Twice a week|Every day",
        "Under 18|18-24|25-64|65+",
        "Less than $5,000|$5,000 to $9,999|$10,000 to $99,999|$100,000 or more",
        "<6 months|6-11 months|1-2 years|>2 years",
        "1 - Calm|2 - Tense|10 - Panicked",
        "No|Yes|Don't know|Prefer not to say",
        "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
        "Less than high school|High school|Some college|Bachelor's degree",
        "Female|Male|Non-binary",
    ],
)
def test_labels_take_their_natural_order(order):
    levels = order.split("|")
    assert read(sorted(levels, reverse=True) * 3)[0].levels == tuple(levels)


@pytest.mark.parametrize("levels", [["low", "medium", "high"], AGREEMENT, ["No", "Yes"]])
def test_an_outcome_counts_the_top_of_its_scale(levels, through_file):
    top = len(levels) - 1
    codes = np.where(ARM + E > 0.5, top, STEP % top)
    codes[:20] = top + 1
    labels = dict(enumerate([*levels, "Don't know"]))
    wanted = (codes == top)[ARM == 1].mean() - (codes == top)[ARM == 0].mean()
    text = pd.DataFrame({"X": ARM, "Y": pd.Series(codes).map(labels)})
    for data in (text, through_file({"X": ARM, "Y": codes}, {"Y": labels})):
        found = effect(data)
        assert found.measure == f"P(Y = {levels[-1]})"
        assert found.estimate == pytest.approx(wanted, abs=0.02)


@pytest.mark.parametrize(
    "labels", ["Yes|No", "1. Yes|2. No", "Treatment|Control", "Smoker|Non-smoker", "Oui|Non"]
)
def test_one_for_yes_and_two_for_no(labels, through_file):
    coding = dict(enumerate(labels.split("|"), 1))
    event = (ARM + E > 0.5).astype(int)
    scores = through_file({"X": 2 - ARM, "Y": ARM + E}, {"X": coding})
    events = through_file({"X": ARM, "Y": 2 - event}, {"Y": coding})
    assert effect(scores).estimate == pytest.approx(1, abs=0.2)
    assert effect(events).estimate == pytest.approx(0.38, abs=0.1)


def test_a_file_orders_labels_that_no_word_list_knows(through_file):
    labels = dict(enumerate(["Trifft nicht zu", "Teils", "Eher", "Voll"], 1))
    data = through_file({"v": [1, 2, 3, 4] * 3}, {"v": labels})
    assert describe(data, "v").levels == tuple(labels.values())
    assert describe(data, "v", "cont").read(data).tolist() == [1, 2, 3, 4] * 3


@pytest.mark.parametrize(
    ("order", "ordered"),
    [
        (["Yes", "No"], False),
        (["Treatment", "Control"], False),
        (["high", "low"], True),
        (["Stable", "Unstable"], True),
        (["Low control", "High control"], True),
        (["high", "medium", "low"], True),
        (["Drug A", "Drug B", "Placebo"], True),
        (AGREEMENT[::-1], True),
    ],
)
def test_a_chosen_order_wins(order, ordered):
    assert read(pd.Categorical(order * 3, order, ordered))[0].levels == tuple(order)


def test_a_chosen_order_wins_over_the_file(through_file):
    data = through_file({"v": [1, 2, 3] * 3}, {"v": {1: "b", 2: "a", 3: "c"}})
    data["v"] = data["v"].cat.reorder_categories(["c", "a", "b"])
    assert describe(data, "v").levels == ("c", "a", "b")


@pytest.mark.parametrize(
    "column",
    [
        pd.Categorical.from_codes(STEP, list("edcba"), ordered=True),
        pd.cut(STEP, 5),
        np.take(AGREEMENT, STEP),
        np.take(["1 - Calm", "2 - Alert", "3 - Tense", "4 - Afraid", "5 - Panicked"], STEP),
    ],
)
def test_a_scale_typed_cont_gives_its_scores(column):
    data = pd.DataFrame({"X": column, "Y": 2 * STEP + E})
    learner = fit("X -> Y", data, baseline=True, var_types={"X": "cont"})
    assert learner.variables_["X"].read(data).tolist() == (STEP + 1).tolist()
    assert learner.effect("X", "Y").estimate == pytest.approx(2, abs=0.1)
    assert learner.effect("X", "Y", column[0], column[4]).estimate == pytest.approx(8, abs=0.4)


def test_numbered_labels_score_their_numbers():
    assert read(["1=Poor", "2=Fair", "4=Good"], "cont")[1] == [1, 2, 4]


@pytest.mark.parametrize("cells", [["6 months", "1 year", "2 years"], ["<0.5", "0.7", "12.1"]])
def test_amounts_are_not_scored_by_rank(cells):
    assert "should hold numbers" in refusal(pd.DataFrame({"v": cells}), kind="cont")


def test_a_step_that_nobody_chose_keeps_its_score():
    column = pd.Categorical(["a", "b", "d"], list("abcd"), ordered=True)
    assert read(column, "cont")[1] == [1, 2, 4]


def test_a_scale_labelled_at_its_ends_is_numbers(through_file):
    data = through_file({"v": STEP}, {"v": {0: "Not at all", 4: "Very much"}})
    assert describe(data, "v").kind == "cont"
    assert describe(data, "v").read(data).tolist() == STEP.tolist()


@pytest.mark.parametrize("label", ["Refused", "Keine Angabe"])
@pytest.mark.parametrize("spread", [1, 30])
def test_a_label_among_scores_is_named(label, spread, through_file):
    score = (spread * (ARM + np.clip(E, -2, 2) - 3)).round().astype(int)
    data = through_file({"X": ARM, "Y": np.where(F > 1.5, 99, score)}, {"Y": {99: label}})
    message = refusal(data, "Y")
    assert label in message
    (blanked,) = mended(data, message)
    assert effect(blanked).estimate == pytest.approx(spread, rel=0.2)


def test_a_label_that_no_row_uses_leaves_numbers(through_file):
    score = (5 * (ARM + E)).round().astype(int)
    data = through_file({"X": ARM, "Y": score}, {"Y": {99: "Refused"}})
    assert effect(data).estimate == pytest.approx(5, abs=1)


def test_a_category_of_numbers_that_the_user_made_stays_one():
    assert read(pd.Categorical(np.arange(ROWS) % 20))[0].kind == "cat"


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (Z, [-99]),
        (Z, [-999, 999]),
        (Z.astype("float32"), [999.9]),
        (Z.round(2).astype(str), [-99]),
        (np.clip(40 + 10 * Z, 18, 65).round(), [99]),
        (np.clip(40 + 10 * Z, 18, 65).round(), [-1]),
        (np.exp(10 + Z).round() * ARM, [-9]),
        (STEP + 1, [8, 9]),
        (STEP, [-9]),
        (STEP, [77, 99]),
        (ARM, [9999]),
    ],
)
def test_missing_codes_are_refused_with_two_ways_out(values, codes):
    lost = np.arange(ROWS) < 30
    column = np.where(lost, np.resize(codes, ROWS).astype(values.dtype), values)
    data = pd.DataFrame({"v": column})
    blanked, kept = mended(data, refusal(data, kind="cont"))
    assert describe(blanked, "v").mean == pytest.approx(values[~lost].astype(float).mean())
    assert describe(kept, "v").mean == pytest.approx(column.astype(float).mean())


def test_a_coded_confounder_is_refused_in_fit_and_in_new_rows():
    x = Z + F
    data = pd.DataFrame({"Z": np.where(STEP + ARM > 4, -99, Z), "X": x, "Y": 2 * x + 3 * Z + E})
    with pytest.raises(SlemError, match="'Z' is -99 in 60 of 600 rows") as caught:
        fit(TRIANGLE, data, baseline=True)
    blanked, kept = mended(data, str(caught.value))
    assert effect(blanked, TRIANGLE).estimate == pytest.approx(2, abs=0.15)
    assert effect(kept, TRIANGLE).estimate > 3
    with pytest.raises(SlemError, match="'Z' is -99"):
        fit(TRIANGLE, blanked, baseline=True).infer(data, {"X": 0})


@pytest.mark.parametrize(
    "values",
    [
        np.exp(10 + Z) * ARM,
        np.minimum(75 + 15 * Z, 99).round(),
        np.minimum(np.exp(6 + Z), 999).round(),
        np.arange(ROWS) % 9 + 1,
        STEP - 1,
        (np.exp(2 + 2 * Z) - 12).round(),
        np.take([0, 33, 66, 99, 0], STEP),
        np.append(Z, 5000),
    ],
)
def test_heaps_and_tails_are_not_missing_codes(values):
    assert read(values)[1] == values.tolist()


@pytest.mark.parametrize(
    "source", [nhefs, nsw_mixtape, cps_mixtape, thornton_hiv, sm.datasets.randhie, sm.datasets.fair]
)
def test_real_columns_are_read_as_they_are(source):
    data = source.load_pandas().data.select_dtypes("number")
    for name in data:
        assert describe(data, name, "cont").mean == pytest.approx(data[name].mean(), rel=1e-4)


@pytest.mark.parametrize(
    ("cells", "thousands", "decimals"),
    [
        (["850 €", "1.200 €", "13.380 €"], [850, 1200, 13380], [850, 1.2, 13.38]),
        (["EUR 1.100", "EUR 1.200", "EUR 2.000"], [1100, 1200, 2000], [1.1, 1.2, 2]),
        (["850", "1.200", "-2.500"], [850, 1200, -2500], [850, 1.2, -2.5]),
        ([850, "1,200", "2,500"], [850, 1200, 2500], [850, 1.2, 2.5]),
    ],
)
def test_a_mark_with_two_readings_is_refused_with_both(cells, thousands, decimals):
    data = pd.DataFrame({"v": cells})
    message = refusal(data)
    assert "thousands=" in message
    assert [read(frame.v)[1] for frame in mended(data, message)] == [thousands, decimals]


@pytest.mark.parametrize(
    "cells", [["$850", "$13,380", "$1,200"], ["850 €", "13.380,00 €", "1.200 €"]]
)
def test_money_with_one_reading(cells):
    assert read(cells)[1] == [850, 13380, 1200]


@pytest.mark.parametrize(
    "style", [None, "%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y", "%d.%m.%Y", "%d%b%Y", "%B %d, %Y"]
)
def test_dates_are_refused_with_a_line_that_counts_days(style):
    days = pd.Series(pd.to_datetime(["2024-02-01", "2024-02-03", "2024-03-01", None]))
    data = pd.DataFrame({"v": days.dt.strftime(style) if style else days})
    counted = mended(data, refusal(data))[style == "%d.%m.%Y"].v
    assert read(counted - counted[0])[1] == pytest.approx([0, 2, 29, np.nan], nan_ok=True)


def test_dates_typed_cat_are_occasions():
    assert read(["2024-03-01", "2024-01-15", "2023-12-01"], "cat")[1] == [2, 1, 0]


@pytest.mark.parametrize(
    ("extra", "skip"),
    [
        ('Response ID,Arm,Mood\n"{""ImportId"":""_recordId""}",a,b\n', [1, 2]),
        ("Response ID,Arm,Mood\n", [1]),
        ("Who,Which arm?,How do you feel?\n", [1]),
    ],
)
def test_extra_header_rows_name_skiprows(extra, skip):
    rows = pd.DataFrame({"X": np.take(["No", "Yes"], ARM), "Y": ARM + E}).to_csv(header=False)
    text = f"ResponseId,X,Y\n{extra}{rows}"
    with pytest.raises(SlemError) as caught:
        effect(pd.read_csv(io.StringIO(text)))
    assert f"skiprows={skip}" in str(caught.value)
    data = pd.read_csv(io.StringIO(text), skiprows=skip)
    assert effect(data).estimate == pytest.approx(1, abs=0.2)


def test_a_title_above_the_header_names_skiprows():
    with pytest.raises(SlemError, match="skiprows=.*: 1,"):
        effect(pd.read_csv(io.StringIO("My study,\nX,Y\n1,2\n")))


def test_a_row_of_totals_is_refused():
    data = pd.DataFrame({"id": [*range(ROWS), "Total"], "X": [*ARM, 300], "Y": [*(ARM + E), 290]})
    with pytest.raises(SlemError, match="'Total'") as caught:
        effect(data)
    assert effect(*mended(data, str(caught.value))).estimate == pytest.approx(1, abs=0.2)


def test_polars_gives_what_pandas_gives():
    columns = {"Z": Z, "X": np.take(["b", "a"], ARM), "Y": Z + ARM + E, "id": np.arange(ROWS) // 2}
    frames = pd.DataFrame(columns), pl.DataFrame(columns).cast({"X": pl.Categorical})
    for ask in [
        lambda learner, data: learner.effect("X", "Y").estimate,
        lambda learner, data: learner.infer(data, {"X": "a"}).Y,
        lambda learner, data: learner.counterfactual(data.head(3), {"X": "a"}).Y,
        lambda learner, data: learner.predict(data, "Y"),
        lambda learner, data: list(learner.get_0_1_ATE(data).values()),
        lambda learner, data: check_dag(data, "Z -> X -> Y").p_value,
    ]:
        answers = [
            ask(slem.DAGLearner(TRIANGLE, baseline=True).fit(f, groups="id"), f) for f in frames
        ]
        np.testing.assert_array_equal(*answers)


def test_a_polars_enum_keeps_its_order():
    order = ["c", "a", "b"]
    data = pl.DataFrame({"v": pl.Series(sorted(order), dtype=pl.Enum(order))})
    assert describe(data, "v").levels == tuple(order)


@pytest.mark.parametrize("combining", ["frame", "dag", "call"])
def test_an_accent_matches_however_it_is_stored(combining):
    column, node, name = (
        unicodedata.normalize("NFD" if place == combining else "NFC", "Âge")
        for place in ("frame", "dag", "call")
    )
    data = pd.DataFrame({column: Z, "X": ARM, "Y": 2 * Z + ARM + E})
    learner = fit([(node, "Y"), ("X", "Y")], data, baseline=True, var_types={name: "cont"})
    assert learner.effect(name, "Y").estimate == pytest.approx(2, abs=0.15)
    among = learner.effect("X", "Y", among={name: (-2, 2)}, adjust=[name])
    assert among.estimate == pytest.approx(1, abs=0.2)
    assert learner.infer(data, {name: 1}).Y.mean() == pytest.approx(2.5, abs=0.2)
    assert learner.moderation("X", "Y", by=name).estimate.mean() == pytest.approx(1, abs=0.3)
    assert learner.with_dag([(name, "Y")]).effect(node, "Y").estimate == pytest.approx(2, abs=0.2)


def test_a_dag_with_both_spellings_says_so():
    with pytest.raises(SlemError, match="twice.*two ways"):
        fit([("\xc2ge", "Y"), ("A\u0302ge", "X")], pd.DataFrame({"Âge": Z, "X": ARM, "Y": E}))
