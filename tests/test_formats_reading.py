"""parse_dag on examples of each notation, on what it must refuse, and at its limits."""

import pytest

from slem import parse_dag
from slem.errors import CycleError, SlemError
from slem.formats.reading import as_dag

DAGITTY = """dag {
bb="-3,-0.5,2,1.2"
"Quit smoking" [exposure,pos="-2.000,1.000"]
Age [adjusted,pos="-0.5,-1e-1"]
Genes [latent,pos="0,2"]
Weight [outcome,pos="1.000,1.000"]
"Quit smoking" -> Weight [pos="0.1,0.9"]
Age -> { "Quit smoking" Weight }
Weight <- Genes
}
"""
PLAIN = """# A study
Age -> "Quit smoking" -> Weight gain (kg)
Age -> Weight gain (kg)  # confounding
Age [adjusted]
"""
LAVAAN = """# Mediation
M ~ a*X
Y ~ b*M +   ! the mediator
    label("c")*X
M ~~ Y
indirect := a*b
"""


def content(dag):
    return list(dag.nodes(data=True)), list(dag.edges)


def test_dagitty_marks_and_positions():
    dag = parse_dag(DAGITTY)
    assert dict(dag.nodes(data=True)) == {
        "Age": {"adjusted": True, "pos": (-0.5, -0.1)},
        "Genes": {"latent": True, "pos": (0, 2)},
        "Quit smoking": {"exposure": True, "pos": (-2, 1)},
        "Weight": {"outcome": True, "pos": (1, 1)},
    }
    assert dag.number_of_edges() == 4
    assert content(as_dag(DAGITTY)) == content(dag)


def test_short_marks():
    dag = parse_dag("dag { X [e] Y [o] {U V} [u] W [unobserved] Z [a] }")
    assert [list(node) for _, node in dag.nodes(data=True)] == [
        [mark] for mark in ["latent", "latent", "latent", "exposure", "outcome", "adjusted"]
    ]


@pytest.mark.parametrize(
    ("text", "arrows"),
    [
        ("", ""),
        ("dag{A->B<-C}", "A>B|C>B"),
        ("dag study\n{ A -> B C -> D; E ->\n F };", "A>B|C>D|E>F"),
        ("dag { A -> {B -> {C D}} }", "A>B|A>C|A>D|B>C|B>D"),
        ("dag { {A, B} -> C -> D [beta=-.3] }", "A>C|B>C|C>D"),
        ("A -> {B C}; B -> C", "A>B|A>C|B>C"),
        ("dag -> {mag bb}", "dag>mag|dag>bb"),
        ("{Birth weight, Sex} -> Y", "Birth weight>Y|Sex>Y"),
        ("{Mother's age, Mass [kg]} -> Y", "Mother's age>Y|Mass [kg]>Y"),
        ("Follow-up → Größe [cm] ← Mother's age", "Follow-up>Größe [cm]|Mother's age>Größe [cm]"),
        ("Dose (mg, daily) --> CD4+ count –> 体重", "Dose (mg, daily)>CD4+ count|CD4+ count>体重"),
        ("'a ~ b' -> `c, d` # y ~ x", "a ~ b>c, d"),
        ("می\u200cرود -> Y", "می\u200cرود>Y"),
        ("y1 + y2 ~ x", "x>y1|x>y2"),
        ("! a -> b\ny ~ a*x\n  + m; m ~\n x", "x>y|m>y|x>m"),
        ("y ~ -0.5*a + start(0)*b + c(0, k)*c1 + NA*d + 0?e + 1e+2*f", "a>y|b>y|c1>y|d>y|e>y|f>y"),
        ("y ~ x + 0*a + 0.0*b + c(0, 0)*d; x ~~ 0*a", "x>y"),
        ("y ~ 1 + x; x ~ 0*1; y ~~ v*y", "x>y"),
        ("`Weight gain` ~ x.1", "x.1>Weight gain"),
        ("y ~ a*x\ntotal := (a +\n 1) /\n 2\nz ~ y", "x>y|y>z"),
    ],
)
def test_arrows(text, arrows):
    assert set(parse_dag(text).edges) == {tuple(a.split(">")) for a in arrows.split("|") if a}


@pytest.mark.parametrize("text", ["y ~ 0*x", "x ~~ x; y ~ 1", "x\ny", "dag { x y }"])
def test_variables_without_arrows_are_kept(text):
    assert content(parse_dag(text)) == ([("x", {}), ("y", {})], [])


@pytest.mark.parametrize(
    "text",
    ["B <-> C; A <-> B; U1 -> A", "dag { U1 -> A B <-> {A C} A <-> B }", "C + A ~~ B\nA ~ U1"],
)
def test_hidden_causes_get_the_same_free_names(text):
    dag = parse_dag(text)
    hidden = {name: list(dag[name]) for name, latent in dag.nodes(data="latent") if latent}
    assert hidden == {"U2": ["A", "B"], "U3": ["B", "C"]}


def test_a_hidden_cause_is_placed_above_its_placed_effects():
    assert parse_dag('dag { A [pos="0,0"] B [pos="3,0"] A <-> B }').nodes["U1"]["pos"] == (1.5, -1)


@pytest.mark.parametrize("text", [DAGITTY, PLAIN, LAVAAN], ids=["dagitty", "plain", "lavaan"])
def test_pasted_text_gives_the_same_graph(text):
    pieces = text.split('"')
    curly = pieces[0] + "".join("“”"[at % 2] + piece for at, piece in enumerate(pieces[1:]))
    pasted = ["\ufeff" + text, text.strip(), curly]
    pasted += [text.replace("\n", end) for end in ["\r\n", "\r", " \n\n\t", "\u2028"]]
    pasted += [text.replace(" ", gap) for gap in ["\xa0", "\t", "\u202f", "\u200b \u200d"]]
    for variant in pasted:
        assert content(parse_dag(variant)) == content(parse_dag(text)), variant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y ~ x\nf =~ a + b", "factor"),
        ("y ~ x\nf <~ a + b", "composite"),
        ("m ~ x\ny ~ x*m", "interaction"),
        ("y ~ a*x\na == 0", "constraint"),
        ("y ~ x\ny | t1", "thresholds"),
        ("y ~ x\nz ~ log(x)", "not one variable"),
        ("y ~ x\nz ~ .", "not one variable"),
        ("y ~ x\nz ~ log(x)*w", "not a label"),
        ("y ~ x\nz ~", "missing"),
        ("y ~ x\nm", "not a formula"),
        ("y ~ x +\nz ~ y", "run together"),
        ("y ~ x\ny ~ 0*x", "with and without"),
        ("y ~ x\nz ~ c(1*x", "not closed"),
        ("y ~ x\nA -> B", "one notation"),
        ("y ~ x\n# slem: x = %ff", "damaged"),
        ("\npdag { A -> B }", "only a 'dag'"),
        ("dag {\nA -- B }", "direction"),
        ("dag {\nA @-> B }", "direction"),
        ("dag {\nA - B }", "no meaning"),
        ("A -> B\nB -> C // note", "unclear"),
        ("dag {\nA [selcted] }", "not an attribute"),
        ("dag {\nA [latent=false] }", "no value"),
        ("dag {\nU -> A [latent] }", "of an arrow"),
        ('dag {\nA [pos="nan,1"] }', "finite"),
        ('dag { A [pos="0,1"]\nA [pos="1,1"] }', "another position"),
        ("dag {\nrankdir=LR }", "cannot be set"),
        ("dag {\nA -> B\n", "closing"),
        ("dag { A }\nB -> C", "after the closing brace"),
        ('dag {\n"A -> B }', "not closed"),
        ('dag {\n"" }', "empty"),
        ("A -> B\nA -- C", "direction"),
        ("A -> B\nA ->\nC", "end of the line"),
        ("A -> B\nA -> {}", "empty group"),
        ("A -> B\nA => C", "unclear"),
        ("A -> B\nC ~ A", "unclear"),
        ("A -> B\nA + B -> C", "unclear"),
        ("A -> B\nA -> Visit #2", "unclear"),
        ("A -> B\nA, B -> C", "comma"),
        ("A -> B\nA causes C", "no arrow"),
        ("A -> B\nA [latnet]", "Did you mean 'latent'"),
        ("A -> B\nA [u]", "unit"),
        ("A -> B\nA <-> A", "both sides"),
    ],
)
def test_refusals_give_the_line_and_the_cause(text, cause):
    with pytest.raises(SlemError, match=f"^Line 2: .*{cause}"):
        parse_dag(text)


def test_a_loop_is_reported_at_the_line_that_closes_it():
    with pytest.raises(CycleError, match="^Line 3") as raised:
        parse_dag("B -> C\nC -> A\nA -> B\nA -> D")
    assert set(raised.value.loop) == {"A", "B", "C"}


def test_only_text_is_read():
    with pytest.raises(SlemError, match="read_text"):
        parse_dag(b"A -> B")


def group(prefix, size):
    return "{" + " ".join(f"{prefix}{number}" for number in range(size)) + "}"


OVERSIZED = {
    "characters": "A -> B\n" * 100_000,
    "names and symbols": ";" * 200_000,
    "groups are nested": "{" * 100_000,
    "brackets are nested": "y ~ " + "(" * 100_000,
    "200 variables": group("a", 30_000),
    "2000 arrows": f"{group('a', 60)} -> {group('b', 60)}",
    "counting repeats": f"{group('a', 40)} -> {group('b', 40)}\n" * 500,
    "hidden common causes": f"{group('a', 20)} <-> {group('b', 20)}",
}


@pytest.mark.parametrize("limit", OVERSIZED)
def test_limits(limit):
    with pytest.raises(SlemError, match=limit):
        parse_dag(OVERSIZED[limit])


@pytest.mark.parametrize("start", ["", "dag {", "A -> x", "y ~ "])
def test_repetitive_text_is_refused(start):
    for unit in ['\\"', " ‘", "-", "–", "<-", "(", "[", "[kg]", " ", "0", "#", "\u200d"]:
        with pytest.raises(SlemError):
            parse_dag(start + unit * (60_000 // len(unit)) + "\n]")
