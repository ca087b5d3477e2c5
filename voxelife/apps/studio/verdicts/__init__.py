"""Whether a design can be made: the checks, their marks on the model, and their fixes."""
