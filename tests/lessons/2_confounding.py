CLAIMS = [
    ("8 points more", "answer(studies, adjust=[])", 7.5, 8.5),
    ("about 3 points are left", "tutoring.estimate(tutoring.sample()).estimate", 2.5, 3.5),
    ("The true effect is 12", "burns.true_effect()", 0.115, 0.125),
    ("Half of all burns are severe", "(patients['Burn'] == 'severe').mean()", 0.47, 0.53),
    ("better for mild burns and for severe", "min(*gaps[:2], -gaps['All'])", 5, 100),
]

TASKS = {
    "judge_drawing": ["agency.state.add_arrow('Family income', 'Exam mark')"],
}
