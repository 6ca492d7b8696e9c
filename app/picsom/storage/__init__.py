"""The catalogue in SQL holds what cannot be computed again; the array store holds the rest."""
