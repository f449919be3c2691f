"""Turns a solution at one value of a parameter into one in terms of the parameter."""
