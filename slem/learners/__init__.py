"""The Super Learner and its candidates."""
