"""Catalogue a whole vocabulary: answer the questions that gain most, then accept the likely rest."""
