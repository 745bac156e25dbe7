"""Text as other tools and their users write it: read as the right graph, or refused."""

import pytest

from slem import as_dag, parse_dag
from slem.errors import SlemError
from slem.formats.read_plain import AmbiguousTextError


def arrows(text):
    return {tuple(arrow.split(">")) for arrow in text.split("|") if arrow}


def assert_graph(dag, expected):
    assert set(dag.edges) == arrows(expected)
    assert set(dag) == {name for arrow in arrows(expected) for name in arrow}


CHAIN = "z>x|x>y"
READ = [
    # lavaan
    ("y ~ x + w + x:w", "x>y|w>y"),
    ("y ~ b*x:w:v", "x>y|w>y|v>y"),
    ("y ~ 0*x + w + x:w", "x>y|w>y"),
    ("y ~ x + w + x:w\nx ~~ x:w; x:w ~~ w + x:w; x:w ~ 1", "x>y|w>y"),
    ("m ~ x\ny ~ m + m:w\nm:w ~~ m + x + w", "x>m|m>y|w>y"),
    ("x ~ a*z\ny ~ b*x\na == b\na > 0\nb < 2*a\n(a + b) == 1\nab := a*b", CHAIN),
    ('x ~ z\ny ~ equal(c("", "x~z"))*x', CHAIN),
    ("! old = 'v ~ w'\nx ~ z; y ~ x", CHAIN),
    # Code around the model
    ("library(lavaan)\nmodel <- 'y ~ x\n x ~ z'\nfit <- sem(model, data = d)", CHAIN),
    ('# It\'s a chain\nm1 = "\n y ~ x # the "  # end\nsummary(lm(y ~ w))', "x>y"),
    ("fit <- sem(data = d, model = 'y ~ x; x ~ z', se = \"boot\")", CHAIN),
    ("model <- ‘y ~ x; x ~ z’", CHAIN),
    ("model <- 'y ~ x\\nx ~ z'", CHAIN),
    ("'dag { z -> x -> y }'", CHAIN),
    ('# mine\n"y ~ x; x ~ z"\n', CHAIN),
    ('"dag{z -> x -> y}" %>% dagitty() %>% ggdag()', CHAIN),
    ('dagitty("dag { z -> x -> y }")', CHAIN),
    ('g <- dagitty::dagitty("dag {\n\\"a b\\" -> y }")\nplot(graphLayout(g))', "a b>y"),
    ("dagitty('z -> x -> y')", CHAIN),
    ('import dowhy\ngraph = """digraph {\n"z" -> x; x -> y }"""', CHAIN),
    ("```{r}\nm <- 'y ~ x; x ~ z'\n```", CHAIN),
    ('y <- "x" <- z', CHAIN),
    ('x [label="a -> b", exposure]\nz -> x -> y', CHAIN),
    ("Mother's age -> Father's age", "Mother's age>Father's age"),
    # ggdag
    ("dagify(y ~ x, x ~ z)", CHAIN),
    (
        "library(ggdag)\nd <- ggdag::dagify(\n y ~ x, # one\n x ~ z,\n) |> ggdag() + theme_dag()",
        CHAIN,
    ),
    ("dagify(y ~ x * w)", "x>y|w>y"),
    ("dagify(y ~ x, x ~ ~y)", "x>y|U1>x|U1>y"),
    ("dagify(y ~ x, coords = list(x = c(x = -1, y = 2), y = c(x = 0, y = 0)), labels = l)", "x>y"),
    # DAGitty
    ("X E @0,0\nY O @1,0\n\nX Y", "X>Y"),
    (
        "Birth%20weight 1 @-1.5,2\nE E\nO O\n\nBirth%20weight E @0.1,2 O\nE O\n",
        "Birth weight>E|Birth weight>O|E>O",
    ),
    ('dag { z -> x [label="+", form="2*z"] x -> y }', CHAIN),
    ("z [confounder]\nz -> x -> y", CHAIN),
    ("Time [s] -> Exercise [moderate]", "Time [s]>Exercise [moderate]"),
    # DOT
    ("digraph { X -> Y }", "X>Y"),
    (
        '// a\nstrict digraph "G" {\nrankdir=LR; node [color=red]\nz->x /* q->r */ x:e->y // s\n}',
        CHAIN,
    ),
    ("digraph { a, b -> c, d }", "a>c|a>d|b>c|b>d"),
    ("digraph { z -> subgraph s { label='S'; rank=same; x -> y } }", "z>x|z>y|x>y"),
    ("digraph { y -> x -> z [dir=back]; y -> z [style=invis] }", CHAIN),
    ("digraph { { edge [dir=both] x -> y } x -> y }", "x>y|U1>x|U1>y"),
    ('digraph { x [label=<a<sub>1</sub>>, URL="a://b"]; x -> y [label="w -> v"] }', "x>y"),
    ('digraph { x [observed="yes"] x -> y }', "x>y"),
    # Mermaid
    ("graph\nx --> y", "x>y"),
    ("flowchart LR\n  z --> x[Dose]\n  x --> y((Pain))", CHAIN),
    ("```mermaid\n---\ntitle: T\n---\n%% c\ngraph TD;z-->x;x==>y;\n```", CHAIN),
    ("graph LR\nz -- may cause --> x -. a-b .-> y\nz ~~~ y", CHAIN),
    ('graph LR\nz -.->|"a --> b"| x{"Is it ]?"} ---> |c| y>End]', CHAIN),
    ("graph LR\na & b --> c & d", "a>c|a>d|b>c|b>d"),
    (
        "graph LR\nsubgraph S [T]\ndirection TB\nz --> x\nend\nx:::big --> y\nstyle x fill:#fff",
        CHAIN,
    ),
    ("graph LR\nclass --> style --> endpoint", "class>style|style>endpoint"),
    ("graph LR\nx <--> y", "U1>x|U1>y"),
    ("x[Dose] --> y\nz --> x", CHAIN),
    ("z -->|raises| x -.-> y", CHAIN),
    ("Weight[kg] --> Y(1)", "Weight[kg]>Y(1)"),
    ("z -> Âge; A\u0302ge -> y", "z>Âge|Âge>y"),
    # Names with spaces between arrows
    ("Age -> Quit smoking -> Weight gain (kg)", "Age>Quit smoking|Quit smoking>Weight gain (kg)"),
    ("age -> age group -> y", "age>age group|age group>y"),
    ("Sun -> Vitamin D -> y", "Sun>Vitamin D|Vitamin D>y"),
    ("x -> Weight gain -> y; Weight -> y", "x>Weight gain|Weight gain>y|Weight>y"),
    ('x -> "M M" -> y', "x>M M|M M>y"),
    ("x -> A B -> y; A B [exposure]", "x>A B|A B>y"),
]


@pytest.mark.parametrize(("text", "expected"), READ)
def test_the_right_graph(text, expected):
    assert_graph(parse_dag(text), expected)
    assert_graph(parse_dag("\ufeff\n" + text.replace("\n", " \r\n\t")), expected)


@pytest.mark.parametrize(
    "text",
    [
        'dag { x [label="Dose"] u [hidden] u -> x }',
        'x [label="Dose"]; u [unmeasured]; u -> x',
        'dagify(x ~ u, latent = c("u"), labels = c("x" = "Dose"), exposure = NULL)',
        'digraph { x [label="Dose", color=red]; u [observed="no"]; u -> x }',
        'digraph { node [style=dashed]; u -> x; x [label="Dose", style=solid] }',
        "graph LR\nu:::latent --> x([Dose])",
        'graph LR\nu --> x["Dose"]\nclass u unobserved',
    ],
)
def test_labels_and_unmeasured_variables_in_each_notation(text):
    assert dict(parse_dag(text).nodes(data=True)) == {"u": {"latent": True}, "x": {"label": "Dose"}}


def test_marks_and_positions_of_old_dagitty_code_and_dot():
    assert dict(parse_dag("X E @0,1\nY O\nU U\nZ A\n\nU X Y").nodes(data=True)) == {
        "U": {"latent": True},
        "X": {"exposure": True, "pos": (0, 1)},
        "Y": {"outcome": True},
        "Z": {"adjusted": True},
    }
    assert parse_dag('digraph { a [pos="1,2!"] }').nodes["a"] == {"pos": (1, -2)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y ~ x:w\ny ~~ x:w", "product of its causes"),
        ("y ~ x\nx:w ~ z", "no causes of its own"),
        ("y ~ x\nx == y", "is a variable"),
        ("y ~ x\nlevel: 2\ny ~ z", "blocks"),
        ("a <- 'y ~ x'\nb <- 'y ~ z'", "holds several"),
        ("\nm <- paste('y ~ x', '+ z')", "builds"),
        ("g <- dagitty('dag { u -> x }')\nlatents(g) <- 'u'", "changes"),
        ("\ng <- dagitty(text)", "finished model"),
        ("m <- '\nf =~ a + b'", "factor"),
        ("dagify(y ~ x,\nlatent = hidden)", "name variables"),
        ("dagify(y ~ x,\nlatnet = 'x')", "Did you mean 'latent'"),
        ("\ndagify(y ~ x", "not closed"),
        ("X E @0,0\nX Y", "old code"),
        ("\nVitamin A", "no arrow"),
        ("digraph {\na -> b [dir=both, arrowhead=none] }", "no direction"),
        ("digraph {\na -> b [dir=none] }", "no direction"),
        ("digraph { edge [arrowhead=none]\na -> b }", "no direction"),
        ("digraph {\na [latnet=true] }", "Did you mean 'latent'"),
        ("dag {\na -> b [dir=both] }", "of an arrow"),
        ("dag {\nnode [shape=box] a -> b }", "digraph"),
        ("graph LR\na --- b --> c", "not part of an arrow"),
        ("graph LR\na -.- b -.-> c", "not part of an arrow"),
        ("graph LR\na --o b --> c", "not part of an arrow"),
        ("graph LR\na --xb --> c", "not part of an arrow"),
        ("graph LR\nQuit smoking --> y", "not part of an arrow"),
        ("graph LR\na -->", "not part of an arrow"),
        ("graph LR\nsubgraph S\na\nend\nS --> y", "subgraph"),
        ("X[1] --> X\nX[2] --> Y", "another 'label'"),
    ],
)
def test_refusals_give_the_line_and_the_cause(text, cause):
    with pytest.raises(SlemError, match=f"^Line 2: .*{cause}"):
        parse_dag(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("X -> M M -> Y", "X>M|M>Y"),
        ("A -> B C -> D", "A>B|C>D"),
        ("x1 -> y_1 x2 <- z", "x1>y_1|z>x2"),
        ("smoking -> cancer age -> cancer", "smoking>cancer|age>cancer"),
        ("Z -> X Z -> Y X -> Y", "Z>X|Z>Y|X>Y"),
        ("Z -> X X -> Y Z -> X X -> Y", "Z>X|X>Y"),
        ("age -> smoking age -> cancer", "age>smoking|age>cancer"),
    ],
)
def test_arrows_run_together_are_refused_unless_the_columns_settle_them(text, expected):
    with pytest.raises(AmbiguousTextError, match="^Line 1: .* in quotes, or "):
        parse_dag(text)
    with pytest.raises(AmbiguousTextError):
        parse_dag(text, columns=["other"])
    columns = {name for arrow in arrows(expected) for name in arrow}
    assert_graph(as_dag(text, columns=columns), expected)


def test_a_column_with_a_space_is_one_variable():
    assert_graph(parse_dag("X -> M M -> Y", ["X", "M M", "M", "Y"]), "X>M M|M M>Y")


@pytest.mark.parametrize("start", ["digraph {", "graph LR\na ", "dagify(", "m <- '", "X E\n\n", ""])
def test_repetitive_text_is_refused(start):
    for unit in [
        "/*",
        "=<",
        "-- a ",
        "-.",
        "-",
        "a & ",
        "[",
        "('",
        "\n",
        "---\n",
        ",#",
        "a:",
        '"""',
    ]:
        with pytest.raises(SlemError):
            parse_dag(start + unit * (60_000 // len(unit)) + "\n] ]")
