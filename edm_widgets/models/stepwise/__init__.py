"""Additive regression models by forward stepwise selection, and partial F tests of further terms."""
