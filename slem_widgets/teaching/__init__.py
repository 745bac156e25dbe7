"""What an explorer gains when its data come from a scenario: controls, challenges, repeats."""
