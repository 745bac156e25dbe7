CLAIMS = [
    ("8 points more", "answer(studies, adjust=[])", 7.5, 8.5),
    ("less than half of the 8 points", "answer(studies)", 2, 3.9),
    ("The true effect is 12", "burns.true_effect()", 0.115, 0.125),
    ("Half of all burns are severe", "(patients['Burn'] == 'severe').mean()", 0.47, 0.53),
    ("better for mild burns and for severe", "min(*gaps[:2], -gaps['All'])", 5, 100),
]

TASKS = {
    "judge_drawing": ["agency.state.add_arrow('Family income', 'Exam mark')"],
}
