"""What is asked: contrasts, subgroups and interventions, each checked once."""
