"""`fit` and `effect` beside DoubleML, EconML's causal forest and BART, on real covariates."""
