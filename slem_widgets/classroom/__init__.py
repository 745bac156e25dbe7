"""The explorer's teaching controls, and the classroom that picks among scenarios."""
