"""The outlines that pages show and exports hold: a model's, until a person mends or approves them."""
