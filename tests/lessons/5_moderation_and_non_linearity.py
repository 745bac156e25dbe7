CLAIMS = [
    ("almost no difference", "answer(fields)", -0.15, 0.15),
    ("costs about 1 tonne at 350 mm", "effect_at(fields, 350)", -1.2, -0.8),
    ("adds about 1 tonne at 850 mm", "effect_at(fields, 850)", 0.8, 1.2),
    ("curve near it", "effect_at(fields, 540) * effect_at(fields, 660)", -1, 0),
    ("tiny beside that hill", "answer(lab)", -1, 1),
    ("is close to zero", "answer(lab, method='linear')", -0.2, 0.2),
    ("some 25 points above", "moved(lab, 'Pressure', 0, 5)", 23, 27),
    ("adds about 3 calls", "answer(city, method='linear')", 2.5, 3.5),
    ("it prevents 4", "alerts.true_effect()", -4.01, -3.99),
]

TASKS = {"judge_pressure": [f"lab.state.intervene('Pressure', {level})" for level in (1, 9, 5)]}
