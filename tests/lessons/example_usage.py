CLAIMS = [
    ("about 3.4 kg", "answer(explorer)", 3.3, 3.5),
    ("says 2.5 kg", "answer(explorer, method='unadjusted')", 2.45, 2.55),
    ("X raises Y by 1.1", "ATE", 1.0, 1.2),
    ("0.3 is direct", "ATEs['X->Y']", 0.2, 0.4),
    ("0.8 passes through M", "ATEs['X->M'] * ATEs['M->Y']", 0.7, 0.9),
    ("the second minus the first", "contrast.summary().loc['Y', 'estimate']", 1.0, 1.2),
]
